package store

import (
	"bytes"
	"encoding/binary"
	"iter"

	"go.etcd.io/bbolt"
)

// blockSize keeps a block, with bbolt's headers, within eight pages.
const blockSize = 32<<10 - 128

// Log is an append-only run of bytes, packed into large values under rising keys.
// bbolt pays a page for each place that a transaction touches, and a log touches
// one. It is for the writing goroutine alone.
//
// An address is a block's number times 65,536 plus an offset in it, and is never zero.
type Log struct {
	db      *DB
	bucket  string
	block   uint64 // the one being filled; the first is 1
	open    []byte
	changed bool
}

// NewLog returns the log stored in bucket.
func NewLog(db *DB, bucket string) *Log {
	l := &Log{db: db, bucket: bucket, block: 1}
	db.Fail(db.bolt.View(func(tx *bbolt.Tx) error {
		if b := tx.Bucket([]byte(bucket)); b != nil {
			if key, value := b.Cursor().Last(); len(key) == 8 {
				l.block = binary.BigEndian.Uint64(key)
				l.open = bytes.Clone(value)
			}
		}
		return nil
	}))
	db.BeforeFreeze(l.save)
	return l
}

// Append adds a record, which must be smaller than a block, and returns its address.
func (l *Log) Append(record []byte) uint64 {
	if len(l.open)+len(record) > blockSize {
		l.save()
		l.block, l.open = l.block+1, make([]byte, 0, blockSize)
	}
	address := l.block<<16 | uint64(len(l.open))
	l.open, l.changed = append(l.open, record...), true
	return address
}

// Read lends use the bytes from address to the end of its block. It reports false,
// and fails the DB, if there are none.
func (l *Log) Read(address uint64, use func([]byte)) (ok bool) {
	from := func(block []byte) {
		ok = int(address&0xffff) < len(block)
		if ok {
			use(block[address&0xffff:])
		}
	}
	if address>>16 == l.block {
		from(l.open)
	} else {
		l.db.view(l.bucket, Key(address>>16), from)
	}
	if !ok {
		l.db.Fail(damage("a block of %s is missing", l.bucket))
	}
	return ok
}

// Blocks yields the blocks, oldest first. No record spans two. Each is valid until the next.
func (l *Log) Blocks() iter.Seq[[]byte] { return l.Some(0, l.block) }

// Len returns the number of blocks.
func (l *Log) Len() uint64 { return l.block }

// Some is Blocks for those from one count of blocks up to another.
func (l *Log) Some(from, to uint64) iter.Seq[[]byte] {
	return l.blocks(min(to, l.block)-min(from, l.block), func(i uint64) uint64 { return 1 + from + i })
}

// Backward is Blocks, newest first.
func (l *Log) Backward() iter.Seq[[]byte] {
	return l.blocks(l.block, func(i uint64) uint64 { return l.block - i })
}

func (l *Log) blocks(count uint64, number func(uint64) uint64) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var block []byte
		keep := func(b []byte) {
			prefetch(b)
			block = append(block[:0], b...)
		}
		for i := range count {
			if number(i) == l.block && len(l.open) == 0 {
				continue
			}
			if !l.Read(number(i)<<16, keep) || !yield(block) {
				return
			}
		}
	}
}

// save can share l.open with the batch, because its bytes never change once written.
func (l *Log) save() {
	if l.changed {
		l.db.Put(l.bucket, Key(l.block), l.open)
		l.changed = false
	}
}
