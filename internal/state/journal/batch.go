package journal

import (
	"encoding/binary"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
)

// AppendFrame appends an entry, as it is stored, to frames. Any goroutine may call it.
func (f *File) AppendFrame(frames []byte, e *Entry) ([]byte, error) {
	payload, err := f.codec.Encode(e)
	if err != nil {
		return frames, err
	}
	frames = binary.LittleEndian.AppendUint32(frames, uint32(len(payload)))
	return append(binary.LittleEndian.AppendUint32(frames, codec.Checksum(payload)), payload...), nil
}

// WriteFrames appends what [File.AppendFrame] has made, for a writer that can afford
// to lose its last entries and would rather save the calls.
func (f *File) WriteFrames(frames []byte) error {
	_, err := f.file.WriteAt(frames, f.size)
	if err == nil {
		f.size += int64(len(frames))
	}
	return err
}
