package inflate

import "math/bits"

const (
	literalSymbols  = 288
	distanceSymbols = 32
	lengthSymbols   = 19 // in which the lengths of the other two's codes are written
	endSymbol       = 256
	longestCode     = 15

	// A table is indexed by so many bits. Longer codes go on in tables behind it, one
	// for each prefix. A complete code has at least two symbols in each.
	literalBits  = 11
	distanceBits = 8 // the vector loop takes a byte
	lengthBits   = 7

	literalEntries  = 1<<literalBits + literalSymbols/2<<(longestCode-literalBits)
	distanceEntries = 1<<distanceBits + distanceSymbols/2<<(longestCode-distanceBits)
)

// entry is what a code means. A processor shifts by the lowest six bits of a register,
// so the widths stand where they need no masking:
//
//	bits 0-5    the width of the code and the extra bits that follow it
//	bits 6-7    isEnd, isLink
//	bits 8-13   the width of the code alone
//	bits 14-15  isLiteral, isSpecial
//	bits 16-31  a literal, the least length or distance, or where a further table starts
type entry uint32

const (
	isEnd     entry = 1 << 6
	isLink    entry = 1 << 7 // to a further table, which the extra bits index
	isLiteral entry = 1 << 14
	isSpecial entry = 1 << 15 // the end, a link, or else a code that means nothing
)

func newEntry(value, extraBits int) entry { return entry(value<<16 | extraBits) }

// coded gives an entry a code of that width.
func (e entry) coded(width int) entry { return e + entry(width<<8|width) }

func (e entry) width() uint { return uint(e % 64) }
func (e entry) value() int  { return int(e >> 16) }

// number adds the extra bits to the value, given the bits that begin with e's code.
func (e entry) number(bits uint64) int {
	return e.value() + int(bits&(1<<e.width()-1)>>(e>>8%64))
}

// The meanings of each alphabet's symbols.
var (
	literalMeanings  = tabulate(literalSymbols, literalMeaning)
	distanceMeanings = tabulate(distanceSymbols, distanceMeaning)
	lengthMeanings   = tabulate(lengthSymbols, plainMeaning)
)

func tabulate(symbols int, meaning func(symbol int) entry) (meanings []entry) {
	for symbol := range symbols {
		meanings = append(meanings, meaning(symbol))
	}
	return meanings
}

func plainMeaning(symbol int) entry { return newEntry(symbol, 0) }

// literalMeaning and distanceMeaning are the tables of RFC 1951 §3.2.5.
func literalMeaning(symbol int) entry {
	switch n := symbol - endSymbol - 1; {
	case symbol < endSymbol:
		return newEntry(symbol, 0) | isLiteral
	case symbol == endSymbol:
		return isSpecial | isEnd
	case n < 8:
		return newEntry(3+n, 0)
	case n < 28:
		return newEntry(3+(4+n%4)<<(n/4-1), n/4-1)
	case n == 28:
		return newEntry(258, 0)
	}
	return isSpecial
}

func distanceMeaning(n int) entry {
	switch {
	case n < 4:
		return newEntry(1+n, 0)
	case n < 30:
		return newEntry(1+(2+n%2)<<(n/2-1), n/2-1)
	}
	return isSpecial
}

// build fills the table of the canonical code (§3.2.2) whose symbols have those lengths, and
// reports whether there is one. Only a code of one bit, or of none, may be incomplete.
func build(table []entry, indexBits int, lengths []uint8, meanings []entry) bool {
	var starts [longestCode + 2]int // in sorted, of the symbols of each length
	for _, length := range lengths {
		starts[length+1]++
	}
	unused := 1 << longestCode
	isTrivial := starts[1]+starts[2] == len(lengths)
	for length := 1; length <= longestCode; length++ {
		unused -= starts[length+1] << (longestCode - length)
		starts[length+1] += starts[length]
	}
	if unused < 0 || unused > 0 && !isTrivial {
		return false
	}
	var sorted [literalSymbols]uint16
	next := starts
	for symbol, length := range lengths {
		sorted[next[length]] = uint16(symbol)
		next[length]++
	}

	// The table doubles with each length, which repeats the entries of the shorter codes.
	table[0] = isSpecial
	code := uint16(0) // in the highest bits, so that reversing it gives its index
	free := 1 << indexBits
	furtherBits := longestCode - indexBits
	for length := 1; length <= longestCode; length++ {
		if length <= indexBits {
			copy(table[1<<(length-1):], table[:1<<(length-1)])
		}
		for _, symbol := range sorted[starts[length]:starts[length+1]] {
			e := meanings[symbol].coded(length)
			index := int(bits.Reverse16(code))
			code += 1 << (16 - length)
			if length <= indexBits {
				table[index] = e
				continue
			}
			link := &table[index%(1<<indexBits)]
			if *link&isLink == 0 {
				*link = newEntry(free, furtherBits).coded(indexBits) | isSpecial | isLink
				free += 1 << furtherBits
			}
			for i := index >> indexBits; i < 1<<furtherBits; i += 1 << (length - indexBits) {
				table[link.value()+i] = e
			}
		}
	}
	return true
}
