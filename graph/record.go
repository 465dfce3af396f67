package graph

import (
	"bytes"
	"iter"
	"math"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// visitOrder is the length of the part of a record that orders the visits to one URL.
const visitOrder = 1 + 8 + 8

// visitEncoder makes records of visits, which sort by URL with the visit that counts first.
type visitEncoder struct {
	Options
	scratch []string
}

// append appends the URL; a zero if the visit sets links; its start and its offset,
// both inverted so that the latest is least; the state; the proof; and the targets.
func (enc *visitEncoder) append(record []byte, e journal.Framed) []byte {
	v := e.Visit
	enc.scratch = enc.targets(enc.scratch[:0], v)
	hasTargets := len(enc.scratch) > 0
	keepsLinks := byte(1)
	if v.SetsLinks() {
		keepsLinks = 0
	}
	record = append(appendName(record, v.URL), keepsLinks)
	record = appendID(appendID(record, v.Start.UnixMicro()^math.MaxInt64), ^e.Offset)
	record = append(record, byte(stateOf(v, enc.Level, hasTargets)), byte(proofOf(v, hasTargets)))
	for _, target := range enc.scratch {
		record = appendName(record, target)
	}
	return record
}

// visit is such a record, decoded. It points into the record.
type visit struct {
	url   []byte
	state State
	proof proof
	names []byte
}

func (v *visit) decode(record []byte) {
	url, rest := cutName(record)
	*v = visit{url, State(rest[visitOrder]), proof(rest[visitOrder+1]), rest[visitOrder+2:]}
}

func (v *visit) targets() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for names := v.names; len(names) > 0; {
			var target []byte
			target, names = cutName(names)
			if !yield(target) {
				return
			}
		}
	}
}

func cutName(record []byte) (name, rest []byte) {
	end := bytes.IndexByte(record, 0)
	return record[:end], record[end+1:]
}
