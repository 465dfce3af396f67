package journal

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// outline is an entry as [File.Outlines] reads it. Its own fields hide those that it embeds.
type outline struct {
	Entry
	Outlined *struct {
		Visit
		Skipped skipped `cbor:"24,keyasint"`
	} `cbor:"6,keyasint"`
	Delivered skipped `cbor:"12,keyasint"`
}

type skipped struct{}

func (*skipped) UnmarshalCBOR([]byte) error { return nil }

// Outlines is [File.From], but leaves out each Delivery and the
// links of each Visit, whose unpacking is most of the cost.
func (f *File) Outlines(offset int64) iter.Seq2[Framed, error] {
	return f.from(offset, outlineDecoder())
}

func outlineDecoder() func(payload []byte) (Entry, error) {
	outlines := codec.New[outline]()
	return func(payload []byte) (Entry, error) {
		o, err := outlines.Decode(payload)
		if o.Outlined != nil {
			o.Visit = &o.Outlined.Visit
		}
		return o.Entry, err
	}
}
