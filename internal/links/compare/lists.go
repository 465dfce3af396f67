package compare

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"strings"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

type list int

const (
	newHosts     list = iota // name, kind
	changedNames             // name, graph, change
	newEdges                 // from, to; and for each witness of any edge: from, to, page
	missingEdges             // from, to
	sharedEdges              // from, to
	listCount
)

const sortMemory = 16 << 20

// lists gathers rows of text, to be read in order. If no files are wanted it is nil, and gathers nothing.
type lists struct {
	rows [listCount]*extsort.Sorter
	// unnamed holds the streamed graph's own edges, as the ids of their target and source.
	unnamed *extsort.Sorter
	record  []byte
}

func newLists(o Options) *lists {
	if o.Out == "" {
		return nil
	}
	l := &lists{unnamed: extsort.New("", sortMemory)}
	for i := range l.rows {
		l.rows[i] = extsort.New("", sortMemory)
	}
	return l
}

// close ignores errors, which reading a list has reported.
func (l *lists) close() {
	if l != nil {
		for _, sorter := range append(l.rows[:], l.unnamed) {
			_ = sorter.Close()
		}
	}
}

func (l *lists) add(to list, fields ...string) {
	if l != nil {
		l.record = l.record[:0]
		for _, field := range fields {
			l.record = append(append(l.record, field...), 0)
		}
		l.rows[to].Add(l.record)
	}
}

func (l *lists) addUnnamed(from, to int64) {
	if l != nil {
		l.record = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(l.record[:0], uint64(to)), uint64(from))
		l.unnamed.Add(l.record)
	}
}

func (l *lists) read(ctx context.Context, from list, use func(fields []string) error) error {
	for record := range l.rows[from].All() {
		if err := errors.Join(ctx.Err(), use(strings.Split(string(record[:len(record)-1]), "\x00"))); err != nil {
			return err
		}
	}
	return l.rows[from].Err()
}

// name moves the unnamed edges to a list, in one pass over the vertices for each end.
func (l *lists) name(ctx context.Context, source graph.Source, to list) error {
	bySource := extsort.New("", sortMemory)
	defer bySource.Close()
	var record []byte
	err := lookUp(ctx, source, l.unnamed, func(target string, sourceID []byte) {
		record = append(append(record[:0], sourceID...), target...)
		bySource.Add(record)
	})
	if err != nil {
		return err
	}
	return lookUp(ctx, source, bySource, func(source string, target []byte) { l.add(to, source, string(target)) })
}

// lookUp calls use for each record, with the name of the id that it starts with, and the rest of it.
func lookUp(ctx context.Context, source graph.Source, records *extsort.Sorter, use func(name string, rest []byte)) error {
	next, stop := iter.Pull(records.All())
	defer stop()
	record, ok := next()
	if !ok {
		return records.Err()
	}
	err := source.Nodes(ctx, func(n graph.Node) error {
		for ; ok; record, ok = next() {
			if int64(binary.BigEndian.Uint64(record)) != n.ID {
				return nil
			}
			use(n.Name, record[8:])
		}
		return release.ErrStop
	})
	return errors.Join(release.UnlessStopped(err), records.Err())
}
