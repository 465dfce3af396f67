package journal

import "encoding/binary"

// Mark names an entry by its place and its checksum. Recovery can cut entries that
// a reader has already seen, so what is derived from a journal keeps the mark of the
// last entry that it took in.
type Mark struct {
	Offset, End int64
	Checksum    uint32
}

// MarkAt returns the mark of the entry at offset.
func (f *File) MarkAt(offset int64) (Mark, error) {
	var header [frameHeader]byte
	_, err := f.file.ReadAt(header[:], offset)
	return Mark{offset, offset + frameHeader + int64(binary.LittleEndian.Uint32(header[:])), binary.LittleEndian.Uint32(header[4:])}, err
}

// Holds reports whether the marked entry is still there.
func (f *File) Holds(m Mark) bool {
	found, err := f.MarkAt(m.Offset)
	return err == nil && found == m && m.End <= f.size
}
