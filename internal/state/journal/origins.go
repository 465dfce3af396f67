package journal

import (
	"bytes"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/parser"
)

// originOutline is an entry as [File.OriginOutlines] reads it. Its own fields hide those that it embeds.
type originOutline struct {
	Entry
	Outlined *struct {
		Visit
		Origins originLinks `cbor:"24,keyasint"`
	} `cbor:"6,keyasint"`
	Delivered skipped `cbor:"12,keyasint"`
}

// OriginOutlines is [File.Outlines] with as much of each visit's links as a graph of hosts
// needs: they lead to the home pages of their origins, have no text, and seldom repeat.
func (f *File) OriginOutlines(offset int64) iter.Seq2[Framed, error] {
	outlines := codec.New[originOutline]()
	return f.from(offset, func(payload []byte) (Entry, error) {
		o, err := outlines.Decode(payload)
		if o.Outlined != nil {
			o.Visit = &o.Outlined.Visit
			o.Visit.Links = Links(o.Outlined.Origins)
		}
		return o.Entry, err
	})
}

type originLinks Links

// UnmarshalBinary looks only at the start of each URL, and not even at that if the one before had the same.
func (links *originLinks) UnmarshalBinary(in []byte) error {
	const remembered = 64
	var (
		home []byte
		hash uint64
		seen = make([]uint64, 0, remembered)
	)
	return unpack(in, func(p *packedLink) {
		if home == nil || p.shared < len(home) {
			home = append(home[:p.shared], p.rest...)
			home = home[:homeLength(home)]
			hash = xxh3.Hash(home)
		}
		if key := hash + uint64(p.flags); !slices.Contains(seen, key) {
			if len(seen) < remembered {
				seen = append(seen, key)
			}
			*links = append(*links, p.link(parser.URL(home), ""))
		}
	})
}

// homeLength measures scheme://host[:port]/, which every URL starts with.
func homeLength(url []byte) int {
	host := min(bytes.IndexByte(url, ':')+len("://"), len(url))
	if slash := bytes.IndexByte(url[host:], '/'); slash >= 0 {
		return host + slash + 1
	}
	return len(url)
}
