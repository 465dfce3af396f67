package inflate

import (
	"encoding/binary"
	"slices"
)

// stream is a deflate stream (RFC 1951) on its way from in to out. Both have their slack
// as spare capacity.
type stream struct {
	in, out       []byte
	read, written int
	bits          uint64 // the next to be decoded is the lowest
	count         uint   // of the bits that come from in[:read]; those above them are the next of in, or zero

	literals [literalEntries]entry // and lengths
	// The tables of what comes after a length, and after a literal, lie isLiteral bytes apart.
	distances [max(distanceEntries, isLiteral/4)]entry
	followers [1 << distanceBits]entry
}

// inflate reports whether in is exactly one stream, which exactly fills out.
func (s *stream) inflate(out, in []byte, symbols func(*stream) bool) bool {
	s.in = append(slices.Grow(s.in[:0], len(in)+inSlack), in...)
	s.out = out
	s.read, s.written = 0, 0
	s.bits, s.count = 0, 0
	for isLast := false; !isLast; {
		isLast = s.take(1) == 1
		ok := false
		switch s.take(2) {
		case 0:
			ok = s.copyStored()
		case 1:
			ok = s.useFixedCodes() && symbols(s)
		case 2:
			ok = s.readCodes() && symbols(s)
		}
		if !ok {
			return false
		}
	}
	s.align()
	return s.read == len(s.in) && s.written == len(s.out)
}

// overran reports whether more has been decoded than there is, or than there is room for.
// A refill reads up to a word ahead of the decoding.
func (s *stream) overran() bool { return s.read > len(s.in)+8 || s.written > len(s.out) }

// refill leaves at least 56 bits, unless the stream has overrun.
func (s *stream) refill() {
	if !s.overran() {
		s.bits |= binary.LittleEndian.Uint64(s.in[s.read:s.read+8]) << s.count
		s.read += int(63-s.count) / 8
	}
	s.count |= 56
}

func (s *stream) take(n uint) int {
	if s.count < n {
		s.refill()
	}
	value := s.bits & (1<<n - 1)
	s.bits >>= n
	s.count -= n
	return int(value)
}

// align drops the rest of the current byte, and gives back those read ahead.
func (s *stream) align() {
	s.read -= int(s.count / 8)
	s.bits, s.count = 0, 0
}

func (s *stream) copyStored() bool {
	if s.overran() {
		return false
	}
	s.align()
	length := s.take(16)
	isSound := s.take(16) == length^0xffff
	s.align()
	if !isSound || length > len(s.in)-s.read || length > len(s.out)-s.written {
		return false
	}
	s.written += copy(s.out[s.written:], s.in[s.read:s.read+length])
	s.read += length
	return true
}

func (s *stream) useFixedCodes() bool {
	lengths := make([]uint8, 0, literalSymbols+distanceSymbols)
	for _, run := range [...]struct{ end, length int }{{144, 8}, {256, 9}, {280, 7}, {literalSymbols, 8}, {cap(lengths), 5}} {
		for len(lengths) < run.end {
			lengths = append(lengths, uint8(run.length))
		}
	}
	return s.useCodes(lengths[:literalSymbols], lengths[literalSymbols:])
}

// readCodes reads the lengths of a block's codes, which are themselves coded (§3.2.7).
func (s *stream) readCodes() bool {
	literals := 257 + s.take(5)
	distances := 1 + s.take(5)
	order := [lengthSymbols]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var lengthLengths [lengthSymbols]uint8
	for _, symbol := range order[:4+s.take(4)] {
		lengthLengths[symbol] = uint8(s.take(3))
	}
	var table [1 << lengthBits]entry
	if !build(table[:], lengthBits, lengthLengths[:], lengthMeanings) {
		return false
	}

	lengths := make([]uint8, 0, literalSymbols+distanceSymbols)
	for len(lengths) < literals+distances {
		s.refill()
		e := table[s.bits%(1<<lengthBits)]
		s.take(e.width())
		length, times := uint8(0), 1
		switch symbol := e.value(); {
		case e&isSpecial != 0, symbol == 16 && len(lengths) == 0:
			return false
		case symbol == 16:
			length, times = lengths[len(lengths)-1], 3+s.take(2)
		case symbol == 17:
			times = 3 + s.take(3)
		case symbol == 18:
			times = 11 + s.take(7)
		default:
			length = uint8(symbol)
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return len(lengths) == literals+distances && s.useCodes(lengths[:literals], lengths[literals:])
}

func (s *stream) useCodes(literals, distances []uint8) bool {
	return build(s.literals[:], literalBits, literals, literalMeanings) &&
		build(s.distances[:], distanceBits, distances, distanceMeanings)
}

// portableSymbols decodes up to the end of a block, and reports whether it got there.
func portableSymbols(s *stream) bool {
	in, out := s.in[:cap(s.in)], s.out[:cap(s.out)]
	read, written := s.read, s.written
	bits, count := s.bits, s.count
	for read <= len(s.in)+8 && written <= len(s.out) {
		bits |= binary.LittleEndian.Uint64(in[read:]) << (count % 64)
		read += int(63-count) / 8
		count |= 56 // enough for a length and a distance

		e := s.literals[bits%(1<<literalBits)]
		if e&isLink != 0 {
			e = s.literals[e.number(bits)]
		}
		length := e.number(bits)
		bits >>= e.width()
		count -= e.width()
		if e&isLiteral != 0 {
			out[written] = byte(e.value())
			written++
			continue
		}
		if e&isSpecial != 0 {
			s.read, s.written = read, written
			s.bits, s.count = bits, count
			return e&isEnd != 0
		}

		e = s.distances[bits%(1<<distanceBits)]
		if e&isLink != 0 {
			e = s.distances[e.number(bits)]
		}
		from := written - e.number(bits)
		bits >>= e.width()
		count -= e.width()
		if e&isSpecial != 0 || from < 0 {
			return false
		}
		end := written + length
		if length <= 16 && written-from >= 16 {
			*(*[16]byte)(out[written:]) = [16]byte(out[from:])
			written = end
		}
		for written < end { // more than once if the match overlaps itself
			written += copy(out[written:end], out[from:written])
		}
	}
	return false
}
