package frontier

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Discovery is a URL's being found, or found nearer to the seeds than before.
type Discovery struct {
	Key    uint64
	Label  Label
	Source uint64
}

// Discoveries yields, oldest first, every label that was given with a source. Like
// [Frontier.Trace] it is one pass over the disk, and loads no labels.
func (f *Frontier) Discoveries() iter.Seq[Discovery] {
	return func(yield func(Discovery) bool) {
		for block := range f.seen.log.Blocks() {
			for record := range slices.Chunk(block, seenRecord) {
				d := Discovery{binary.LittleEndian.Uint64(record), unpack(binary.LittleEndian.Uint32(record[8:])), binary.LittleEndian.Uint64(record[12:])}
				if d.Source != 0 && !yield(d) {
					return
				}
			}
		}
	}
}
