package journal

import (
	"bytes"
	"iter"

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
	var (
		home = make([]byte, 0, 256)
		hash uint64
		seen [256]uint64 // the last key of each remainder
	)
	*links = make(originLinks, 0, 32)
	return unpack(in, func(p *packedLink) {
		if len(home) == 0 || p.shared < len(home) {
			home = append(home[:p.shared], p.rest...)
			home = home[:homeLength(home)]
			hash = xxh3.Hash(home)
		}
		key := hash + uint64(p.flags)
		if last := &seen[key%uint64(len(seen))]; *last != key {
			*last = key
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
