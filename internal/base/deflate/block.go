package deflate

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	endSymbol       = 256
	literalSymbols  = 286 // with the end and the lengths
	distanceSymbols = 30
)

// block writes tokens under codes of their own (RFC 1951 §3.2.7).
type block struct {
	bits      bitWriter
	literals  [literalSymbols]code
	distances [distanceSymbols]code
	spellings [tokenKinds]spelling
}

// spelling is how a kind of token is written: these bits, and then the token's own extra bits.
type spelling struct {
	bits  uint32
	width uint8 // of bits
	total uint8
}

// encode returns a block's bytes, valid until the next call. A last one that is not full
// is held over for the next block, if there is one.
func (b *block) encode(tokens []token, isLast bool, writePairs func(*block, []token)) []byte {
	const mostHeader, mostPerToken = 1024, 4
	b.bits.start(mostHeader + mostPerToken*len(tokens))
	b.chooseCodes(tokens)
	const ownCodes = 2 << 1
	if isLast {
		b.bits.write(ownCodes|1, 3)
	} else {
		b.bits.write(ownCodes, 3)
	}
	b.writeCodes()
	if len(tokens)%2 == 1 {
		b.bits.write(b.spell(tokens[0]))
		tokens = tokens[1:]
	}
	writePairs(b, tokens)
	b.bits.writeCode(b.literals[endSymbol])
	if isLast {
		b.bits.write(0, 7)
	}
	return b.bits.buffer[:b.bits.written]
}

// lengthSymbol takes a match's length less three, and follows the table of §3.2.5.
func lengthSymbol(n int) (symbol int, extraBits uint8) {
	if n == longestMatch-3 {
		return literalSymbols - 1, 0
	}
	extra := bits.Len(uint(n|4)) - 3
	return endSymbol + 1 + 4*extra + n>>extra, uint8(extra)
}

func (b *block) chooseCodes(tokens []token) {
	var counts [tokenKinds]uint32
	for _, t := range tokens {
		counts[t%tokenKinds]++
	}
	var literals [literalSymbols]uint32
	copy(literals[:], counts[:firstLength])
	literals[endSymbol] = 1
	for n, count := range counts[firstLength:firstDistance] {
		symbol, _ := lengthSymbol(n)
		literals[symbol] += count
	}
	makeCodes(b.literals[:], literals[:], longestCode)
	makeCodes(b.distances[:], counts[firstDistance:][:distanceSymbols], longestCode)

	for literal, c := range b.literals[:firstLength] {
		b.spellings[literal] = spelling{uint32(c.bits), c.length, c.length}
	}
	for n := range firstDistance - firstLength {
		symbol, extraBits := lengthSymbol(n)
		c := b.literals[symbol]
		extra := uint32(n) & (1<<extraBits - 1)
		b.spellings[firstLength+n] = spelling{uint32(c.bits) | extra<<c.length, c.length + extraBits, c.length + extraBits}
	}
	for symbol, c := range b.distances {
		b.spellings[firstDistance+symbol] = spelling{uint32(c.bits), c.length, c.length + uint8(max(symbol/2-1, 0))}
	}
}

// writeCodes writes the codes' lengths, under a code of their own, with runs of zeros shortened.
func (b *block) writeCodes() {
	const shortRun, longRun = 17, 18
	type step struct{ symbol, extra, extraBits uint8 }
	var counts [longRun + 1]uint32
	steps := make([]step, 0, literalSymbols+distanceSymbols)
	for _, codes := range [][]code{b.literals[:], b.distances[:]} {
		for len(codes) > 0 {
			zeros := 0
			for zeros < min(len(codes), 138) && codes[zeros].length == 0 {
				zeros++
			}
			s, covered := step{symbol: codes[0].length}, 1
			if zeros >= 11 {
				s, covered = step{longRun, uint8(zeros - 11), 7}, zeros
			} else if zeros >= 3 {
				s, covered = step{shortRun, uint8(zeros - 3), 3}, zeros
			}
			steps = append(steps, s)
			counts[s.symbol]++
			codes = codes[covered:]
		}
	}
	var codes [len(counts)]code
	makeCodes(codes[:], counts[:], 7)

	b.bits.write(literalSymbols-257, 5)
	b.bits.write(distanceSymbols-1, 5)
	b.bits.write(uint64(len(codes)-4), 4)
	for _, symbol := range [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15} {
		b.bits.write(uint64(codes[symbol].length), 3)
	}
	for _, s := range steps {
		c := codes[s.symbol]
		b.bits.write(uint64(c.bits)|uint64(s.extra)<<c.length, c.length+s.extraBits)
	}
}

func (b *block) spell(t token) (value uint64, width uint8) {
	s := &b.spellings[t%tokenKinds]
	return uint64(s.bits) | uint64(t>>tokenKindBits)<<(s.width%64), s.total
}

// portableWritePairs writes an even number of tokens. Any two fit in a word.
func portableWritePairs(b *block, tokens []token) {
	for ; len(tokens) >= 2; tokens = tokens[2:] {
		first, firstWidth := b.spell(tokens[0])
		second, secondWidth := b.spell(tokens[1])
		b.bits.write(first|second<<(firstWidth%64), firstWidth+secondWidth)
	}
}

// bitWriter holds fewer than eight bits between calls.
type bitWriter struct {
	buffer  []byte
	written int
	held    uint64
	count   uint8
}

// start empties the buffer, and makes room for size bytes.
func (w *bitWriter) start(size int) {
	w.buffer = slices.Grow(w.buffer[:0], size)[:size]
	w.written = 0
}

func (w *bitWriter) write(value uint64, width uint8) {
	w.held |= value << (w.count % 8)
	w.count += width
	binary.LittleEndian.PutUint64(w.buffer[w.written:], w.held)
	w.written += int(w.count / 8)
	w.held >>= w.count & 56
	w.count %= 8
}

func (w *bitWriter) writeCode(c code) { w.write(uint64(c.bits), c.length) }
