package journal

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Links are stored as one byte string. Each link is a byte of twice its kind plus
// one for nofollow and 128 for an instant refresh; three varints: the bytes that its URL shares with the one before,
// the length of the rest, and the length of its text; then that rest and that text.
type Links []parser.Link

// maxUnpacked bounds what a damaged entry can make a reader allocate.
const maxUnpacked = 1 << 30

const instantFlag = 0x80

var errDamagedLinks = errors.New("damaged links")

// IsZero reports whether there is nothing to store.
func (links Links) IsZero() bool { return len(links) == 0 }

// MarshalBinary packs the links.
func (links Links) MarshalBinary() ([]byte, error) {
	size := 0
	for i := range links {
		size += len(links[i].URL) + len(links[i].Text) // the shared scheme makes up for the lengths
	}
	return links.pack(make([]byte, 0, size)), nil
}

func (links Links) pack(out []byte) []byte {
	var previous parser.URL
	for i := range links {
		link := &links[i]
		shared := sharedPrefix(previous, link.URL)
		flags := byte(link.Kind) << 1
		if link.Nofollow {
			flags++
		}
		if link.IsInstant {
			flags |= instantFlag
		}
		out = binary.AppendUvarint(append(out, flags), uint64(shared))
		out = binary.AppendUvarint(out, uint64(len(link.URL)-shared))
		out = binary.AppendUvarint(out, uint64(len(link.Text)))
		out = append(append(out, link.URL[shared:]...), link.Text...)
		previous = link.URL
	}
	return out
}

func sharedPrefix(a, b parser.URL) (n int) {
	most := min(len(a), len(b))
	for ; n+8 <= most; n += 8 {
		differences := binary.LittleEndian.Uint64([]byte(a[n:n+8])) ^ binary.LittleEndian.Uint64([]byte(b[n:n+8]))
		if differences != 0 {
			return n + bits.TrailingZeros64(differences)/8
		}
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

// UnmarshalBinary unpacks links, whose strings share one allocation.
func (links *Links) UnmarshalBinary(in []byte) error {
	var count, size int
	err := unpack(in, func(p *packedLink) { count, size = count+1, size+p.shared+len(p.rest)+len(p.text) })
	if err != nil || size > maxUnpacked {
		return errDamagedLinks
	}
	var all strings.Builder
	var previous string
	all.Grow(size)
	*links = make(Links, 0, count)
	return unpack(in, func(p *packedLink) {
		start := all.Len()
		all.WriteString(previous[:p.shared])
		all.Write(p.rest)
		previous = all.String()[start:]
		all.Write(p.text)
		*links = append(*links, p.link(parser.URL(previous), all.String()[start+len(previous):]))
	})
}

// packedLink is a link as it is stored.
type packedLink struct {
	flags      byte
	shared     int
	rest, text []byte
}

func (p *packedLink) link(u parser.URL, text string) parser.Link {
	return parser.Link{
		URL:       u,
		Text:      text,
		Kind:      parser.Kind(p.flags &^ instantFlag >> 1),
		Nofollow:  p.flags&1 != 0,
		IsInstant: p.flags&instantFlag != 0,
	}
}

func unpack(in []byte, use func(*packedLink)) error {
	var p packedLink
	for len(in) > 0 {
		previous := p.shared + len(p.rest)
		p.flags, in = in[0], in[1:]
		var lengths [3]int
		for i := range lengths {
			if len(in) > 0 && in[0] < 0x80 { // as nearly all are
				lengths[i], in = int(in[0]), in[1:]
				continue
			}
			value, n := binary.Uvarint(in)
			if n <= 0 || value >= maxUnpacked {
				return errDamagedLinks
			}
			lengths[i], in = int(value), in[n:]
		}
		if lengths[0] > previous || lengths[1]+lengths[2] > len(in) {
			return errDamagedLinks
		}
		p.shared = lengths[0]
		p.rest = in[:lengths[1]]
		p.text = in[lengths[1]:][:lengths[2]]
		in = in[lengths[1]+lengths[2]:]
		use(&p)
	}
	return nil
}
