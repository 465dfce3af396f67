package locator

import (
	"encoding/binary"
	"math"
	"net/netip"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Topic is something that visits can be about.
type Topic struct{ low, high uint64 }

// Domain is about the visits to a host and all hosts under it, and those that sought
// their robots.txt elsewhere.
func Domain(name string) Topic { return topic(name) }

// Robots narrows [Domain] to the visits that sought a robots.txt.
func Robots(name string) Topic { return Domain(name).and(topic(" robots")) }

// Address is about the visits to one address.
func Address(addr netip.Addr) Topic { return topic(string(addr.AsSlice())) }

// URL is about the visits to one URL.
func URL(u parser.URL) Topic { return topic(string(u)) }

// topic sets up to eight bits, which keeps a row of six topics to about one false match in 10,000.
func topic(name string) (t Topic) {
	for hash, i := xxh3.HashString(name), 0; i < 4; hash, i = hash>>12, i+1 {
		t.low |= 1 << (hash & 63)
		t.high |= 1 << (hash >> 6 & 63)
	}
	return t
}

func everything() Topic { return Topic{math.MaxUint64, math.MaxUint64} }

func (t Topic) and(other Topic) Topic { return Topic{t.low | other.low, t.high | other.high} }

func (t Topic) holds(other Topic) bool { return t.and(other) == t }

func (t Topic) andDomainsOf(host string) Topic {
	for ; host != ""; _, host, _ = strings.Cut(host, ".") {
		t = t.and(Domain(host))
	}
	return t
}

// topicTable says what each entry is about.
func topicTable() table {
	return table{"locator", func(b []byte, e *journal.Entry) []byte {
		t := topicsOf(e.Visit)
		return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b, ^t.low), ^t.high)
	}}
}

// topicsOf returns what a visit is about. Any other entry concerns every search.
func topicsOf(v *journal.Visit) Topic {
	if v == nil {
		return everything()
	}
	t := URL(v.URL).and(Address(v.Addr)).andDomainsOf(v.URL.Host())
	if v.Purpose == journal.Robots {
		t = t.and(Robots(v.URL.Host())).andDomainsOf(parser.URL(v.For).Host())
	}
	return t
}
