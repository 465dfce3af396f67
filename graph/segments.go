package graph

import (
	"bytes"
	"errors"
	"iter"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
)

// segment is a table of visits, each after its host's name.
type segment struct {
	Name  string `cbor:"1,keyasint"`
	Bytes int64  `cbor:"2,keyasint"` // of the journal, that it stands for
}

type segmentTables []*sstable.Table

func openSegments(dir string, segments []segment) (tables segmentTables, err error) {
	for _, s := range segments {
		table, err := sstable.Open(filepath.Join(dir, s.Name))
		if err != nil {
			tables.close()
			return nil, err
		}
		tables = append(tables, table)
	}
	return tables, nil
}

// merge yields, in order, the records that start with prefix, and those of more runs.
func (tables segmentTables) merge(prefix []byte, more ...func() ([]byte, bool)) iter.Seq[[]byte] {
	for _, table := range tables {
		cursor := table.Seek(prefix)
		more = append(more, cursor.Next)
	}
	return heap.Merge(func(a, b []byte) bool { return bytes.Compare(a, b) < 0 }, more...)
}

func (tables segmentTables) err() (err error) {
	for _, table := range tables {
		if table.Err() != nil {
			return errors.Join(sstable.ErrDamaged, table.Err())
		}
	}
	return nil
}

func (tables segmentTables) close() {
	for _, table := range tables {
		_ = table.Close() // it was only read
	}
}
