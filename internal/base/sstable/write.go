package sstable

import (
	"encoding/binary"
	"io"
	"iter"

	"github.com/klauspost/compress/s2"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

const (
	blockSize  = 8 << 10 // before compression
	headerSize = 8
	offsetSize = 8
)

// Write writes records, which must be in byte order, as a table.
func Write(out io.Writer, records iter.Seq[[]byte]) error {
	w := writer{out: out, levels: []*pending{{}}}
	for record := range records {
		w.add(0, record, nil)
		if w.err != nil {
			return w.err
		}
	}
	level := 0
	for ; level < len(w.levels)-1; level++ {
		w.flush(level)
	}
	w.write(binary.LittleEndian.AppendUint64(nil, w.writeBlock(level)))
	return w.err
}

type writer struct {
	out    io.Writer
	offset uint64
	levels []*pending
	frame  []byte
	err    error
}

// pending is the block that a level is filling.
type pending struct {
	first, records []byte
	count          int
}

func (w *writer) add(level int, key, child []byte) {
	if level == len(w.levels) {
		w.levels = append(w.levels, &pending{})
	}
	b := w.levels[level]
	if len(b.records) >= blockSize && b.count > 1 { // with one record a block, the levels would never narrow
		w.flush(level)
	}
	b.count++
	if b.count == 1 {
		b.first = append(b.first[:0], key...)
	}
	b.records = append(append(binary.AppendUvarint(b.records, uint64(len(key)+len(child))), key...), child...)
}

func (w *writer) flush(level int) {
	b := w.levels[level]
	w.add(level+1, b.first, binary.LittleEndian.AppendUint64(nil, w.writeBlock(level)))
	b.records, b.count = b.records[:0], 0
}

func (w *writer) writeBlock(level int) (offset uint64) {
	records := w.levels[level].records
	if need := headerSize + 1 + s2.MaxEncodedLen(len(records)); len(w.frame) < need {
		w.frame = make([]byte, 2*need)
	}
	body := w.frame[headerSize:]
	body[0] = byte(level)
	body = body[:1+len(s2.Encode(body[1:], records))] //nolint:staticcheck // S2 is frozen, which suits a file format
	binary.LittleEndian.PutUint32(w.frame, uint32(len(body)))
	binary.LittleEndian.PutUint32(w.frame[4:], codec.Checksum(body))
	offset = w.offset
	w.write(w.frame[:headerSize+len(body)])
	return offset
}

func (w *writer) write(b []byte) {
	w.offset += uint64(len(b))
	if w.err == nil {
		_, w.err = w.out.Write(b)
	}
}
