// Package deflate makes a gzip member of bytes that are all in memory, as a WARC record's are,
// or of a long text in such stretches.
// It compresses about as well as the fastest level of a writer of streams, in less time.
//
// Each block is cut into tokens (match.go), whose counts give the codes (huffman.go) in which
// they are then written (block.go).
package deflate

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"
)

const (
	blockSize = 128 << 10
	// The matcher moves whole words and vectors, so the text has padding on both sides.
	frontPadding = 8
	backPadding  = longestMatch + 64
)

// Writer gathers what is written, and compresses it when it is closed. It keeps its memory
// from one member to the next. The zero value must be reset before use.
type Writer struct {
	out     *bytes.Buffer
	matcher matcher
	block   block
	crc     uint32 // of the text that has been compressed
	size    uint32
}

// Reset starts a member, which will be appended to out.
func (w *Writer) Reset(out *bytes.Buffer) {
	const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x04\xff" // no name or time; the fastest method; any system
	out.WriteString(header)
	w.out = out
	w.matcher.text = append(w.matcher.text[:0], make([]byte, frontPadding)...)
	w.block.bits = bitWriter{buffer: w.block.bits.buffer}
	w.crc, w.size = 0, 0
}

// Write never fails.
func (w *Writer) Write(p []byte) (int, error) {
	w.matcher.text = append(slices.Grow(w.matcher.text, len(p)+2*backPadding), p...)
	return len(p), nil
}

// Close writes the member. It never fails.
func (w *Writer) Close() error {
	w.close(fastestLoops())
	return nil
}

// loops are the two that take the time, and have twins in assembly.
type loops struct {
	match      func(m *matcher, from, to int) int
	writePairs func(b *block, tokens []token)
}

func portableLoops() loops { return loops{portableMatch, portableWritePairs} }

func (w *Writer) close(l loops) {
	w.compress(l, true)
	trailer := binary.LittleEndian.AppendUint32(w.out.AvailableBuffer(), w.crc)
	w.out.Write(binary.LittleEndian.AppendUint32(trailer, w.size))
	w.out = nil
}

// compress turns what has been gathered into blocks, and forgets it.
func (w *Writer) compress(l loops, isEnd bool) {
	m := &w.matcher
	end := len(m.text)
	m.text = append(m.text, make([]byte, backPadding)...)
	m.tokens = slices.Grow(m.tokens[:0], min(end, blockSize)+tokenSlack)
	clear(m.last[:])
	for from, isLast := frontPadding, false; !isLast; from += blockSize {
		to := min(from+blockSize, end)
		isLast = to == end
		tokens := m.tokens[:l.match(m, from, to)]
		w.out.Write(w.block.encode(tokens, isLast && isEnd, l.writePairs))
	}
	w.crc = crc32.Update(w.crc, crc32.IEEETable, m.text[frontPadding:end])
	w.size += uint32(end - frontPadding)
	m.text = m.text[:frontPadding]
}
