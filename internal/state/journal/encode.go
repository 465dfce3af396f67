package journal

import (
	"bytes"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// encoder writes entries as their codec would, but packs a visit's links in memory that it
// keeps, since they are most of the entry.
type encoder struct {
	codec codec.Codec[packedEntry]
	links []byte
}

// The fields of packedEntry and packedVisit hide those that they embed.
type packedEntry struct {
	*Entry
	Packed *packedVisit `cbor:"6,keyasint,omitempty"`
}

type packedVisit struct {
	*Visit
	Packed []byte `cbor:"24,keyasint,omitempty"`
}

func (enc *encoder) encode(out *bytes.Buffer, e *Entry) error {
	packed := packedEntry{Entry: e}
	if e.Visit != nil {
		enc.links = e.Visit.Links.pack(enc.links[:0])
		packed.Packed = &packedVisit{e.Visit, enc.links}
	}
	return enc.codec.EncodeTo(out, &packed)
}
