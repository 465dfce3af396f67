package graph

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
)

// sortMemory is what each sort holds before it spills. At most four fill at once.
const sortMemory = 24 << 20

// Sorted is a [Source] in temporary files. Its ids follow the byte order of the names,
// and its edges come in order, without loops or repeats. It must be closed, and is not
// safe for concurrent use.
type Sorted struct {
	nodes  *extsort.Sorter // id, state, hosts, name
	edges  *extsort.Sorter // from, to
	visits *extsort.Sorter // of a graph that was built: see [visitEncoder]
	level  Level
	count  int64
	record []byte
}

func newSorted(tempDir string) *Sorted {
	return &Sorted{nodes: extsort.New(tempDir, sortMemory), edges: extsort.New(tempDir, sortMemory), visits: extsort.New(tempDir, sortMemory)}
}

// addNode gives the next id to a name.
func (s *Sorted) addNode(name []byte, state State, hosts int64) {
	s.record = append(appendID(s.record[:0], s.count), byte(state))
	s.record = append(appendID(s.record, hosts), name...)
	s.nodes.Add(s.record)
	s.count++
}

func (s *Sorted) addEdge(from, to int64) {
	if from != to {
		s.record = appendID(appendID(s.record[:0], from), to)
		s.edges.Add(s.record)
	}
}

// Nodes implements [Source].
func (s *Sorted) Nodes(ctx context.Context, use func(Node) error) error {
	return scan(ctx, s.nodes, func(record []byte) error {
		return use(Node{ID: readID(record), State: State(record[8]), Hosts: readID(record[9:]), Name: string(record[17:])})
	})
}

// Edges implements [Source].
func (s *Sorted) Edges(ctx context.Context, use func(from, to int64) error) error {
	var previous [2]int64 // a loop, so no edge
	return scan(ctx, s.edges, func(record []byte) error {
		edge := [2]int64{readID(record), readID(record[8:])}
		if edge == previous {
			return nil
		}
		previous = edge
		return use(edge[0], edge[1])
	})
}

// Close removes the temporary files.
func (s *Sorted) Close() error {
	return errors.Join(s.nodes.Close(), s.edges.Close(), s.visits.Close())
}

func scan(ctx context.Context, sorter *extsort.Sorter, use func(record []byte) error) error {
	for record := range sorter.All() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := use(record); err != nil {
			return err
		}
	}
	return sorter.Err()
}

// Ids are big-endian, so that their bytes sort as they do.
func appendID(record []byte, id int64) []byte {
	return binary.BigEndian.AppendUint64(record, uint64(id))
}
func readID(record []byte) int64 { return int64(binary.BigEndian.Uint64(record)) }

// A name in a record ends in a zero, which sorts it before any longer one.
func appendName[Text ~string | ~[]byte](record []byte, name Text) []byte {
	return append(append(record, name...), 0)
}
