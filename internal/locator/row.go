package locator

import (
	"bufio"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"net/netip"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	fileName = "locator"
	rowSize  = 24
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

// topicsOf returns what an entry is about, and whether it gets a row.
func topicsOf(e *journal.Entry) (Topic, bool) {
	v := e.Visit
	if v == nil {
		return everything(), e.Start != nil || e.Control != nil || e.Opened != ""
	}
	t := URL(v.URL).and(Address(v.Addr)).andDomainsOf(v.URL.Host())
	if v.Purpose == journal.Robots {
		t = t.and(Robots(v.URL.Host())).andDomainsOf(parser.URL(v.For).Host())
	}
	return t, v.Stored.File != ""
}

type row struct {
	offset int64
	topics Topic
}

func (r row) appendTo(b []byte) []byte {
	b = binary.LittleEndian.AppendUint64(b, uint64(r.offset))
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(b, r.topics.low), r.topics.high)
}

// rows yields the rows that can be trusted. A power cut can leave zeros, or rows for
// entries that the journal lost.
func rows(file io.Reader, journalSize int64) iter.Seq[row] {
	return func(yield func(row) bool) {
		in, previous := bufio.NewReaderSize(file, 256<<10), int64(-1)
		for b, err := in.Peek(rowSize); err == nil; b, err = in.Peek(rowSize) {
			r := row{int64(binary.LittleEndian.Uint64(b)), Topic{binary.LittleEndian.Uint64(b[8:]), binary.LittleEndian.Uint64(b[16:])}}
			if r.offset <= previous || r.offset >= journalSize || r.topics.high == 0 || !yield(r) {
				return
			}
			previous = r.offset
			_, _ = in.Discard(rowSize) // they have been peeked at
		}
	}
}
