package bvgraph

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
)

var (
	errShort   = errors.New("the file is cut short")
	errDamaged = errors.New("the file is damaged, or does not belong to its .properties")
)

// maxBits is the widest field that is read at once. It bounds ids at 2^55.
const maxBits = 56

// bitReader reads codes, most significant bit first. After an error it returns zeros.
type bitReader struct {
	in     io.Reader
	buffer []byte
	unread []byte
	word   uint64 // the next bits, at the top; the rest is zero
	count  int    // of those bits
	ended  error  // what in returned after the last of unread
	err    error
}

// fill leaves at least maxBits in the word, if the file has them.
func (r *bitReader) fill() {
	if len(r.unread) >= 8 {
		n := (64 - r.count) / 8
		r.word |= binary.BigEndian.Uint64(r.unread) >> (64 - 8*n) << (64 - 8*n - r.count)
		r.unread, r.count = r.unread[n:], r.count+8*n
		return
	}
	for r.count < maxBits && (len(r.unread) > 0 || r.ended == nil) {
		if len(r.unread) == 0 {
			var n int
			n, r.ended = r.in.Read(r.buffer)
			r.unread = r.buffer[:n]
			continue
		}
		r.word |= uint64(r.unread[0]) << (56 - r.count)
		r.unread, r.count = r.unread[1:], r.count+8
	}
}

// fail records why bits that were asked for are not there.
func (r *bitReader) fail(width int) int64 {
	switch {
	case r.err != nil:
	case width > maxBits:
		r.err = errDamaged
	case errors.Is(r.ended, io.EOF):
		r.err = errShort
	default:
		r.err = r.ended
	}
	return 0
}

func (r *bitReader) bits(width int) int64 {
	if width > r.count {
		r.fill()
	}
	if width > r.count || width > maxBits {
		return r.fail(width)
	}
	value := r.word >> uint(64-width)
	r.word, r.count = r.word<<uint(width), r.count-width
	return int64(value)
}

func (r *bitReader) unary() int64 {
	zeros := 0
	for r.word == 0 {
		zeros, r.count = zeros+r.count, 0
		r.fill()
		if r.count == 0 {
			return r.fail(1)
		}
	}
	n := bits.LeadingZeros64(r.word)
	r.word, r.count = r.word<<uint(n+1), r.count-n-1
	return int64(zeros + n)
}

// below reads the bits under a leading one, of a number that was stored plus one.
func (r *bitReader) below(width int64) int64 {
	if width > maxBits {
		return r.fail(maxBits + 1)
	}
	return 1<<uint(width) + r.bits(int(width)) - 1
}

func (r *bitReader) gamma() int64 { return r.below(r.unary()) }

func (r *bitReader) zeta(k int) int64 {
	low := int(r.unary()) * k
	if low+k-1 > maxBits {
		return r.fail(maxBits + 1)
	}
	least, value := int64(1)<<uint(low), r.bits(low+k-1)
	if value < least {
		return value + least - 1
	}
	return 2*value + r.bits(1) - 1
}

// bitWriter writes codes. With no out, it only counts their bits.
type bitWriter struct {
	out     *bufio.Writer
	word    uint64 // the bits short of a byte, at the bottom
	written int64
}

func (w *bitWriter) bits(value int64, width int) {
	pending := int(w.written%8) + width
	w.written += int64(width)
	if w.out == nil {
		return
	}
	for w.word = w.word<<width | uint64(value)&(1<<width-1); pending >= 8; pending -= 8 {
		_ = w.out.WriteByte(byte(w.word >> (pending - 8))) // flush reports errors
	}
}

// unary takes at most maxBits-1, which is all that lengths and references need.
func (w *bitWriter) unary(x int) { w.bits(1, x+1) }

func (w *bitWriter) gamma(x int64) {
	width := bits.Len64(uint64(x+1)) - 1
	w.unary(width)
	w.bits(x+1, width)
}

func (w *bitWriter) zeta(x int64, k int) {
	h := (bits.Len64(uint64(x+1)) - 1) / k
	w.unary(h)
	if least := int64(1) << (h * k); x+1 < 2*least {
		w.bits(x+1-least, h*k+k-1)
	} else {
		w.bits(x+1, h*k+k)
	}
}

func (w *bitWriter) flush() error {
	w.bits(0, int(-w.written&7))
	return w.out.Flush()
}

// natural maps 0, -1, 1, -2… to 0, 1, 2, 3…, and signed maps them back.
func natural(x int64) int64 { return x<<1 ^ x>>63 }
func signed(x int64) int64  { return x>>1 ^ -(x & 1) }
