package deflate

import "math/bits"

const (
	longestCode = 15
	symbolBits  = 9
)

// code is a symbol's bits, the first of them lowest.
type code struct {
	bits   uint16
	length uint8
}

// makeCodes gives each symbol that has a count a canonical Huffman code (RFC 1951 §3.2.2)
// of at most longest bits. There are always two or more, since some readers need that.
func makeCodes(codes []code, counts []uint32, longest uint8) {
	leaves := make([]uint32, 0, literalSymbols) // each a count above a symbol
	for symbol, count := range counts {
		if count > 0 {
			leaves = append(leaves, count<<symbolBits|uint32(symbol))
		}
	}
	for symbol := 0; len(leaves) < 2; symbol++ {
		if counts[symbol] == 0 {
			leaves = append(leaves, uint32(symbol))
		}
	}
	sortRoughly(leaves)
	clear(codes)
	flattening := 0
	for setLengths(codes, leaves, flattening) > longest {
		flattening++
	}

	var next [longestCode + 2]uint16
	for _, c := range codes {
		next[c.length+1] += 2
	}
	next[1] = 0
	for length := 2; length <= longestCode; length++ {
		next[length] += 2 * next[length-1]
	}
	for symbol, c := range codes {
		if c.length > 0 {
			codes[symbol].bits = bits.Reverse16(next[c.length]) >> (16 - c.length)
			next[c.length]++
		}
	}
}

// sortRoughly rounds each leaf's count down to four significant bits, which hardly changes
// the codes, and sorts the leaves in one pass.
func sortRoughly(leaves []uint32) {
	var (
		rounded [literalSymbols]uint32
		ranks   [literalSymbols]uint8
		places  [8 * (32 - symbolBits)]uint16 // of the next leaf of each rank
	)
	for i, leaf := range leaves {
		count := leaf >> symbolBits
		dropped := bits.Len32(count >> 4)
		rounded[i] = count>>dropped<<dropped<<symbolBits | leaf%(1<<symbolBits)
		ranks[i] = uint8(8*dropped) + uint8(count>>dropped)
		places[ranks[i]]++
	}
	var before uint16
	for rank, count := range places {
		places[rank] = before
		before += count
	}
	for i, rank := range ranks[:len(leaves)] {
		leaves[places[rank]] = rounded[i]
		places[rank]++
	}
}

// setLengths builds the tree over leaves in rising order, and returns its height. Each step
// of flattening halves the counts, which brings the rare symbols nearer the root.
func setLengths(codes []code, leaves []uint32, flattening int) (height uint8) {
	var (
		weights [2 * literalSymbols]uint32 // of the leaves, and then of the inner nodes, which are made in rising order too
		parents [2 * literalSymbols]uint16
		depths  [2 * literalSymbols]uint8
	)
	for i, leaf := range leaves {
		weights[i] = max(leaf>>symbolBits>>flattening, 1)
	}
	root := 2*len(leaves) - 2
	leaf, inner := 0, len(leaves)
	for node := len(leaves); node <= root; node++ {
		for range 2 {
			child := inner
			if leaf < len(leaves) && (inner == node || weights[leaf] <= weights[inner]) {
				child = leaf
				leaf++
			} else {
				inner++
			}
			weights[node] += weights[child]
			parents[child] = uint16(node)
		}
	}
	for node := root - 1; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
	for i, leaf := range leaves {
		codes[leaf%(1<<symbolBits)].length = depths[i]
		height = max(height, depths[i])
	}
	return height
}
