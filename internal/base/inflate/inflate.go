// Package inflate unpacks a gzip file that is whole, sound and in memory, as nearly every
// response body is. Knowing the size beforehand, it needs no window and no state between
// calls, which leaves a loop small enough to write in assembly. It explains no fault: what it
// declines is for a reader of streams.
package inflate

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/gzip"
)

const (
	trailerSize = 8
	// mostExpansion is what deflate can reach: the longest match for each two bits.
	mostExpansion = 258 * 4

	// The loop over symbols checks its bounds once for each, and moves whole words.
	// So it may read and write this far past the ends.
	inSlack  = 32
	outSlack = 258 + 64
)

// Inflater keeps its tables from one call to the next, so it must not be shared between
// goroutines. The zero value is ready to use.
type Inflater struct {
	header gzip.Reader
	stream stream
}

// Gzip unpacks src into dst's memory, or into more if that is too little. It declines unless
// src is exactly one member, whose checksum is right and which holds at most limit bytes.
func (f *Inflater) Gzip(dst, src []byte, limit int) (_ []byte, ok bool) {
	return f.gzip(dst, src, limit, fastestSymbols())
}

func (f *Inflater) gzip(dst, src []byte, limit int, symbols func(*stream) bool) (_ []byte, ok bool) {
	rest := bytes.NewReader(src)
	if f.header.Reset(rest) != nil || rest.Len() < trailerSize {
		return dst[:0], false
	}
	trailer := src[len(src)-trailerSize:]
	deflated := src[len(src)-rest.Len() : len(src)-trailerSize]
	size := int64(binary.LittleEndian.Uint32(trailer[4:]))
	if size > int64(limit) || size > mostExpansion*int64(len(deflated)) {
		return dst[:0], false
	}
	dst = slices.Grow(dst[:0], int(size)+outSlack)[:size]
	ok = f.stream.inflate(dst, deflated, symbols)
	if !ok || crc32.ChecksumIEEE(dst) != binary.LittleEndian.Uint32(trailer) {
		return dst[:0], false
	}
	return dst, true
}
