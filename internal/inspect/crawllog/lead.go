package crawllog

import (
	"context"
	"encoding/binary"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/parser"
)

// sortMemory is what each of the sorts holds before it spills.
const sortMemory = 8 << 20

// lead is what has been joined so far for one URL. Each entry is 0 if there is none.
type lead struct {
	key     uint64 // only while the URL waits to be looked up
	urlHash uint64
	entry   int64 // of the visit that stands
	last    int64 // of a later visit
	near    int64 // of the visit that it nearly duplicates
	source  int64 // in which it was found
	hop     uint8
	via     string
	url     parser.URL // its own while it waits to be looked up, and then where it was found
}

// leads sorts leads by a number and, where that is equal, by their rank.
type leads struct {
	*extsort.Sorter
	record []byte
}

func newLeads() *leads { return &leads{Sorter: extsort.New("", sortMemory)} }

func (s *leads) add(order uint64, rank uint32, l *lead) {
	b := binary.BigEndian.AppendUint64(s.record[:0], order)
	b = binary.BigEndian.AppendUint32(b, rank)
	for _, n := range [...]uint64{l.key, l.urlHash, uint64(l.entry), uint64(l.last), uint64(l.near), uint64(l.source), uint64(l.hop), uint64(len(l.via))} {
		b = binary.AppendUvarint(b, n)
	}
	s.record = append(append(b, l.via...), l.url...)
	s.Add(s.record)
}

// sorted yields each lead with its number.
func (s *leads) sorted() iter.Seq2[uint64, lead] {
	return func(yield func(uint64, lead) bool) {
		for record := range s.All() {
			rest := record[8+4:]
			next := func() uint64 {
				n, length := binary.Uvarint(rest)
				rest = rest[length:]
				return n
			}
			l := lead{key: next(), urlHash: next(), entry: int64(next()), last: int64(next()), near: int64(next()), source: int64(next()), hop: uint8(next())}
			viaLength := next()
			text := string(rest)
			l.via = text[:viaLength]
			l.url = parser.URL(text[viaLength:])
			if !yield(binary.BigEndian.Uint64(record), l) {
				return
			}
		}
	}
}

const (
	batchLeads   = 256
	batchesAhead = 4 // for each core
)

// batches yields the sorted leads in runs, each for one core to work through.
func (s *leads) batches(ctx context.Context) iter.Seq2[[]lead, error] {
	return func(yield func([]lead, error) bool) {
		batch := make([]lead, 0, batchLeads)
		for _, l := range s.sorted() {
			batch = append(batch, l)
			if len(batch) < batchLeads {
				continue
			}
			if !yield(batch, ctx.Err()) {
				return
			}
			batch = make([]lead, 0, batchLeads)
		}
		yield(batch, s.Err())
	}
}
