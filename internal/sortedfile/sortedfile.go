// Package sortedfile keeps sorted byte strings in an immutable, compressed file, and
// finds those with a given prefix without reading the rest.
//
// A file is a run of blocks, then the offset of each block and of their end, then the
// number of blocks; numbers are 64-bit little-endian. A block is a CRC-32 and the S2
// encoding of its records, each after its length. The search runs over the file
// itself, so that opening a large one costs nothing.
package sortedfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sort"

	"github.com/klauspost/compress/s2"

	"github.com/sidecrawl/sidecrawl/internal/heap"
)

const blockSize = 16 << 10

// ErrDamaged reports a file that is not as it was written.
var ErrDamaged = errors.New("the file is damaged; delete it and it will be made again")

// Writer writes a file. It must be closed.
type Writer struct {
	w              io.Writer
	block, encoded []byte
	offsets        []uint64
}

// NewWriter returns a writer to w.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w, offsets: []uint64{0}} }

// Add appends a record, which must not sort before the last.
func (w *Writer) Add(record []byte) error {
	if w.block = append(binary.AppendUvarint(w.block, uint64(len(record))), record...); len(w.block) < blockSize {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	w.encoded = slices.Grow(w.encoded[:0], 4+s2.MaxEncodedLen(len(w.block)))
	w.encoded = w.encoded[:4+len(s2.Encode(w.encoded[4:cap(w.encoded)], w.block))]
	binary.LittleEndian.PutUint32(w.encoded, crc32.ChecksumIEEE(w.encoded[4:]))
	w.block, w.offsets = w.block[:0], append(w.offsets, w.offsets[len(w.offsets)-1]+uint64(len(w.encoded)))
	_, err := w.w.Write(w.encoded)
	return err
}

// Close ends the file.
func (w *Writer) Close() error {
	if len(w.block) > 0 {
		if err := w.flush(); err != nil {
			return err
		}
	}
	return binary.Write(w.w, binary.LittleEndian, append(w.offsets, uint64(len(w.offsets)-1)))
}

// Merge calls use, in byte order, for each record in any of the files that starts with
// prefix. A record is valid only during the call.
func Merge(paths []string, prefix []byte, use func(record []byte) error) error {
	cursors := heap.New(func(a, b *cursor) bool { return bytes.Compare(a.record, b.record) < 0 }, nil)
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		c := &cursor{file: file}
		if c.seek(prefix) {
			cursors.Push(c)
		} else if c.err != nil {
			return c.err
		}
	}
	for cursors.Len() > 0 && bytes.HasPrefix(cursors.Min().record, prefix) {
		c := cursors.Min()
		if err := use(c.record); err != nil {
			return err
		}
		if c.advance() {
			cursors.Fix(0)
		} else if cursors.Remove(0); c.err != nil {
			return c.err
		}
	}
	return nil
}

// cursor walks one file. Its methods report whether it stands on a record.
type cursor struct {
	file         *os.File
	offsetsAt    int64
	blocks, next int
	encoded      []byte
	block, rest  []byte
	record       []byte
	err          error
}

// seek moves to the first record that is not less than key.
func (c *cursor) seek(key []byte) bool {
	var number [8]byte
	end, err := c.file.Seek(-8, io.SeekEnd)
	if err != nil {
		return c.fail(ErrDamaged)
	}
	if _, err := io.ReadFull(c.file, number[:]); err != nil {
		return c.fail(err)
	}
	blocks := binary.LittleEndian.Uint64(number[:])
	if blocks >= uint64(end)/8 {
		return c.fail(ErrDamaged)
	}
	c.blocks, c.offsetsAt = int(blocks), end-8*int64(blocks+1)
	if _, err := c.file.ReadAt(number[:], end-8); err != nil || binary.LittleEndian.Uint64(number[:]) != uint64(c.offsetsAt) {
		return c.fail(ErrDamaged) // the blocks must end where the offsets begin
	}
	after := sort.Search(c.blocks, func(i int) bool {
		c.next, c.rest = i, nil
		return !c.advance() || bytes.Compare(c.record, key) >= 0
	})
	for c.next, c.rest = max(after-1, 0), nil; c.advance(); {
		if bytes.Compare(c.record, key) >= 0 {
			return true
		}
	}
	return false
}

func (c *cursor) advance() bool {
	if c.err != nil || len(c.rest) == 0 && (c.next == c.blocks || !c.load()) {
		return false
	}
	length, n := binary.Uvarint(c.rest)
	c.record, c.rest = c.rest[n:n+int(length)], c.rest[n+int(length):]
	return true
}

func (c *cursor) load() bool {
	var offsets [16]byte
	if _, err := c.file.ReadAt(offsets[:], c.offsetsAt+8*int64(c.next)); err != nil {
		return c.fail(err)
	}
	start, end := binary.LittleEndian.Uint64(offsets[:]), binary.LittleEndian.Uint64(offsets[8:])
	if start > end || end-start < 4 || end > uint64(c.offsetsAt) {
		return c.fail(ErrDamaged)
	}
	c.encoded = slices.Grow(c.encoded[:0], int(end-start))[:end-start]
	_, err := c.file.ReadAt(c.encoded, int64(start))
	if err != nil {
		return c.fail(err)
	}
	if binary.LittleEndian.Uint32(c.encoded) != crc32.ChecksumIEEE(c.encoded[4:]) {
		return c.fail(ErrDamaged)
	}
	if c.block, err = s2.Decode(c.block[:cap(c.block)], c.encoded[4:]); err != nil {
		return c.fail(ErrDamaged)
	}
	c.rest, c.next = c.block, c.next+1
	return true
}

func (c *cursor) fail(err error) bool {
	c.err = fmt.Errorf("%s: %w", c.file.Name(), err)
	return false
}
