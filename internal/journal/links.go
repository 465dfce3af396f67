package journal

import (
	"encoding/binary"
	"errors"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Links are stored as one byte string. Each link is a byte of twice its kind plus
// one for nofollow; three varints: the bytes that its URL shares with the one before,
// the length of the rest, and the length of its text; then that rest and that text.
type Links []parser.Link

// maxUnpacked bounds what a damaged entry can make a reader allocate.
const maxUnpacked = 1 << 30

var errDamagedLinks = errors.New("damaged links")

// IsZero reports whether there is nothing to store.
func (links Links) IsZero() bool { return len(links) == 0 }

// MarshalBinary packs the links.
func (links Links) MarshalBinary() ([]byte, error) {
	out := make([]byte, 0, 48*len(links))
	var previous parser.URL
	for _, link := range links {
		shared := 0
		for shared < len(previous) && shared < len(link.URL) && previous[shared] == link.URL[shared] {
			shared++
		}
		flags := byte(link.Kind) << 1
		if link.Nofollow {
			flags++
		}
		out = binary.AppendUvarint(append(out, flags), uint64(shared))
		out = binary.AppendUvarint(out, uint64(len(link.URL)-shared))
		out = binary.AppendUvarint(out, uint64(len(link.Text)))
		out = append(append(out, link.URL[shared:]...), link.Text...)
		previous = link.URL
	}
	return out, nil
}

// UnmarshalBinary unpacks links, whose strings share one allocation.
func (links *Links) UnmarshalBinary(in []byte) error {
	type span struct {
		flags           byte
		start, url, end int
	}
	var (
		spans    = make([]span, 0, len(in)/24)
		text     = make([]byte, 0, 2*len(in))
		previous span
	)
	for len(in) > 0 {
		s := span{flags: in[0], start: len(text)}
		in = in[1:]
		var lengths [3]int
		for i := range lengths {
			value, n := binary.Uvarint(in)
			if n <= 0 || value >= maxUnpacked {
				return errDamagedLinks
			}
			lengths[i], in = int(value), in[n:]
		}
		shared, own := lengths[0], lengths[1]+lengths[2]
		if shared > previous.url-previous.start || own > len(in) || len(text) > maxUnpacked {
			return errDamagedLinks
		}
		text = append(append(text, text[previous.start:previous.start+shared]...), in[:own]...)
		s.url, s.end, in = len(text)-lengths[2], len(text), in[own:]
		spans, previous = append(spans, s), s
	}
	all := string(text)
	*links = make(Links, len(spans))
	for i, s := range spans {
		(*links)[i] = parser.Link{URL: parser.URL(all[s.start:s.url]), Text: all[s.url:s.end], Kind: parser.Kind(s.flags >> 1), Nofollow: s.flags&1 != 0}
	}
	return nil
}
