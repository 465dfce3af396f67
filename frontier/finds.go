package frontier

import (
	"encoding/binary"
	"slices"
)

// Find is a way to a URL that was shorter than any known before it.
type Find struct {
	Key    uint64
	Source uint64
	Hop    uint8
}

// Finds returns the finds in one part of the disk, without loading the labels. The parts
// are numbered from 0, oldest first, and more reports whether another follows.
func (f *Frontier) Finds(part int) (finds []Find, more bool) {
	const blocksPerPart = 64
	from := uint64(part) * blocksPerPart
	for block := range f.seen.log.Some(from, from+blocksPerPart) {
		for record := range slices.Chunk(block, seenRecord) {
			if source := binary.LittleEndian.Uint64(record[12:]); source != 0 {
				finds = append(finds, Find{binary.LittleEndian.Uint64(record), source, unpack(binary.LittleEndian.Uint32(record[8:])).Hop})
			}
		}
	}
	return finds, from+blocksPerPart < f.seen.log.Len()
}
