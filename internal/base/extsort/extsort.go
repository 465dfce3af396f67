package extsort

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// Sorter collects records and returns them in byte order. Records lie in one
// arena, without pointers, and spill to a temporary file in sorted runs.
type Sorter struct {
	dir    string
	memory int
	arena  []byte
	index  []record
	file   *os.File
	runs   []int64 // where each ends in file
	err    error
}

type record struct {
	key           uint64 // the eight bytes by which it is being sorted
	start, length uint32
}

const recordSize = 16

// New returns a sorter that holds about memory bytes, at most 4 GiB, and spills
// to dir, or to the system's temporary folder if dir is empty. It must be closed.
func New(dir string, memory int) *Sorter { return &Sorter{dir: dir, memory: memory} }

// Add copies a record in. An error is reported by [Sorter.Close].
func (s *Sorter) Add(b []byte) {
	if len(s.arena)+len(s.index)*recordSize+len(b) > s.memory && len(s.index) > 0 {
		s.spill()
	}
	s.index = append(s.index, record{start: uint32(len(s.arena)), length: uint32(len(b))})
	if size := len(s.arena) + len(b); size > cap(s.arena) { // append would copy it all five times over
		s.arena = slices.Grow(s.arena, max(min(2*size, s.memory), size)-len(s.arena))
	}
	s.arena = append(s.arena, b...)
}

// All yields the records in order; each is valid until the next. It ends early on
// an error, which [Sorter.Close] reports. It may be ranged over more than once.
func (s *Sorter) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if s.file != nil {
			s.spill()
			s.arena, s.index = nil, nil
			s.merge(yield)
			return
		}
		s.sort()
		for _, r := range s.index {
			if s.err != nil || !yield(s.bytes(r)) {
				return
			}
		}
	}
}

// Err returns the first error so far.
func (s *Sorter) Err() error { return s.err }

// Close removes the temporary file and returns the first error of the sorter's life.
func (s *Sorter) Close() error {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.file = nil
	}
	return s.err
}

func (s *Sorter) bytes(r record) []byte { return s.arena[r.start : r.start+r.length] }

func (s *Sorter) sort() { s.sortFrom(s.index, 0) }

// sortFrom sorts records whose first depth bytes are equal, eight bytes at a time. So a
// comparison reads only the index, and a start that many URLs share is passed over once.
func (s *Sorter) sortFrom(records []record, depth uint32) {
	const fewRecords, deepest = 8, 256
	if len(records) <= fewRecords || depth == deepest {
		slices.SortFunc(records, func(a, b record) int { return bytes.Compare(s.bytes(a), s.bytes(b)) })
		return
	}
	var longest uint32
	for i, r := range records {
		var next [8]byte
		copy(next[:], s.bytes(r)[min(depth, r.length):])
		records[i].key = binary.BigEndian.Uint64(next[:])
		longest = max(longest, r.length)
	}
	if longest <= depth { // they differ at most in how many zeros they end in
		slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.length, b.length) })
		return
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.key, b.key) })
	for len(records) > 0 {
		same := 1
		for same < len(records) && records[same].key == records[0].key {
			same++
		}
		if same > 1 {
			s.sortFrom(records[:same], depth+8)
		}
		records = records[same:]
	}
}

func (s *Sorter) spill() {
	if s.err == nil && len(s.index) > 0 {
		s.err = s.writeRun()
	}
	s.arena, s.index = s.arena[:0], s.index[:0]
}

func (s *Sorter) writeRun() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp(s.dir, ".sort-*"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // where an open file can be unlinked, a kill then leaves nothing behind
	}
	s.sort()
	out := s2.NewWriter(s.file, s2.WriterConcurrency(1), s2.WriterBlockSize(blockSize))
	var length [binary.MaxVarintLen32]byte
	for _, r := range s.index {
		_, _ = out.Write(length[:binary.PutUvarint(length[:], uint64(r.length))]) // Close reports errors
		_, _ = out.Write(s.bytes(r))
	}
	if err := out.Close(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.runs = append(s.runs, end)
	return err
}

const blockSize = 64 << 10

// readRun returns the function that gives the records of a run, each valid until the next.
func (s *Sorter) readRun(start, end int64) func() ([]byte, bool) {
	in := bufio.NewReader(s2.NewReader(io.NewSectionReader(s.file, start, end-start), s2.ReaderMaxBlockSize(blockSize)))
	var record []byte
	return func() ([]byte, bool) {
		length, err := binary.ReadUvarint(in)
		if errors.Is(err, io.EOF) {
			return nil, false
		}
		if err == nil {
			record = slices.Grow(record[:0], int(length))[:length]
			_, err = io.ReadFull(in, record)
		}
		s.err = cmp.Or(s.err, err)
		return record, err == nil
	}
}

func (s *Sorter) merge(yield func([]byte) bool) {
	var (
		runs  []func() ([]byte, bool)
		start int64
	)
	for _, end := range s.runs {
		runs = append(runs, s.readRun(start, end))
		start = end
	}
	for record := range heap.Merge(func(a, b []byte) bool { return bytes.Compare(a, b) < 0 }, runs...) {
		if s.err != nil || !yield(record) {
			return
		}
	}
}
