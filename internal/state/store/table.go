package store

import (
	"encoding/binary"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// Table is a bucket whose values are one type.
type Table[T any] struct {
	db     *DB
	bucket string
	codec  codec.Codec[T]
}

// NewTable returns the table stored in bucket.
func NewTable[T any](db *DB, bucket string) Table[T] {
	return Table[T]{db, bucket, codec.New[T]()}
}

// Narrow returns a table's rows as a type that has only some of their fields, for reading.
func Narrow[Some, T any](t Table[T]) Table[Some] { return NewTable[Some](t.db, t.bucket) }

// Get returns the row under key, or the zero value and false.
func (t Table[T]) Get(key string) (row T, found bool) {
	var err error
	t.db.view(t.bucket, key, func(value []byte) {
		found = value != nil
		if found {
			row, err = t.codec.Decode(value)
		}
	})
	t.db.failToDecode(err)
	return row, found && err == nil
}

// Put stores a row.
func (t Table[T]) Put(key string, row *T) {
	value, err := t.codec.Encode(row)
	t.db.Fail(err)
	t.db.Put(t.bucket, key, value)
}

// Delete removes a row.
func (t Table[T]) Delete(key string) { t.db.Put(t.bucket, key, nil) }

// Scan is [DB.Scan] with the rows decoded.
func (t Table[T]) Scan(prefix string) iter.Seq2[string, T] { return t.scan(prefix, prefix) }

// From yields the rows from a key on.
func (t Table[T]) From(key string) iter.Seq2[string, T] { return t.scan("", key) }

func (t Table[T]) scan(prefix, from string) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for key, value := range t.db.scan(t.bucket, prefix, from) {
			row, err := t.codec.Decode(value)
			t.db.failToDecode(err)
			if err != nil || !yield(key, row) {
				return
			}
		}
	}
}

// Key returns the key that sorts as n does.
func Key(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }
