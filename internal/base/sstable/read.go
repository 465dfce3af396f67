package sstable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sort"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/klauspost/compress/s2"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// cachedBlocks is how many of the blocks that seeks passed through are kept.
const cachedBlocks = 2048

// ErrDamaged reports a file that is not as it was written.
var ErrDamaged = errors.New("the file is damaged; delete it, and it will be made again")

// Table is an open table, for one goroutine.
type Table struct {
	file      *os.File
	root, end int64 // end is where the blocks end
	cache     *simplelru.LRU[int64, *block]
	body      []byte
	err       error
}

type block struct {
	level   byte
	records [][]byte
	next    int64
}

// Open opens a table. It must be closed.
func Open(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &Table{file: file}
	t.cache, _ = simplelru.NewLRU[int64, *block](cachedBlocks, nil) // fails only for a size below 1
	var root [offsetSize]byte
	if t.end, err = file.Seek(-offsetSize, io.SeekEnd); err == nil {
		_, err = file.ReadAt(root[:], t.end)
	}
	t.root = int64(binary.LittleEndian.Uint64(root[:]))
	if err != nil || t.cached(t.root).next != t.end || t.err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, ErrDamaged), file.Close())
	}
	return t, nil
}

// Err returns the first failure to read. After it every cursor is at its end.
func (t *Table) Err() error { return t.err }

// Close closes the file.
func (t *Table) Close() error { return t.file.Close() }

// Cursor walks the records that start with a prefix.
type Cursor struct {
	table  *Table
	prefix []byte
	rest   [][]byte
	next   int64
}

// Seek returns a cursor before the first record that starts with prefix.
func (t *Table) Seek(prefix []byte) Cursor {
	b := t.cached(t.root)
	for b.level > 0 {
		after := sort.Search(len(b.records), func(i int) bool {
			return bytes.Compare(b.records[i][:len(b.records[i])-offsetSize], prefix) >= 0
		})
		child := b.records[max(after-1, 0)]
		b = t.cached(int64(binary.LittleEndian.Uint64(child[len(child)-offsetSize:])))
	}
	first := sort.Search(len(b.records), func(i int) bool { return bytes.Compare(b.records[i], prefix) >= 0 })
	return Cursor{table: t, prefix: prefix, rest: b.records[first:], next: b.next}
}

// Next returns the next record, which stays valid and must not be changed.
func (c *Cursor) Next() (record []byte, ok bool) {
	for len(c.rest) == 0 && c.next < c.table.end {
		b := c.table.read(c.next)
		c.next = b.next
		if b.level == 0 {
			c.rest = b.records
		}
	}
	if len(c.rest) == 0 || c.table.err != nil || !bytes.HasPrefix(c.rest[0], c.prefix) {
		return nil, false
	}
	record, c.rest = c.rest[0], c.rest[1:]
	return record, true
}

func (t *Table) cached(offset int64) *block {
	b, ok := t.cache.Get(offset)
	if !ok {
		b = t.read(offset)
		t.cache.Add(offset, b)
	}
	return b
}

// read returns an empty last block in place of one that cannot be read.
func (t *Table) read(offset int64) *block {
	b, err := t.decode(offset)
	if err == nil {
		return b
	}
	if t.err == nil {
		t.err = fmt.Errorf("%s at offset %d: %w", t.file.Name(), offset, err)
	}
	return &block{next: t.end}
}

func (t *Table) decode(offset int64) (*block, error) {
	var header [headerSize]byte
	if _, err := t.file.ReadAt(header[:], offset); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(header[:]))
	b := &block{next: offset + headerSize + length, records: make([][]byte, 0, 128)}
	if length == 0 || b.next > t.end {
		return nil, ErrDamaged
	}
	t.body = append(t.body[:0], make([]byte, length)...)
	if _, err := t.file.ReadAt(t.body, offset+headerSize); err != nil {
		return nil, err
	}
	if codec.Checksum(t.body) != binary.LittleEndian.Uint32(header[4:]) {
		return nil, ErrDamaged
	}
	b.level = t.body[0]
	rest, err := s2.Decode(nil, t.body[1:])
	for len(rest) > 0 {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, ErrDamaged
		}
		b.records = append(b.records, rest[n:][:size:size])
		rest = rest[n:][size:]
	}
	return b, err
}
