package journal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const frameHeader = 8

// File is an open journal. One goroutine appends; any may read or sync.
type File struct {
	file  *os.File
	codec codec.Codec[Entry]
	size  int64

	encoder encoder
	frame   bytes.Buffer
}

// Framed is an entry with its place in the file.
type Framed struct {
	Entry
	Offset, End int64
}

// Open opens a journal for reading, even while a crawl appends to it. The reader
// sees the entries that were whole at this moment.
func Open(path string) (*File, error) { return open(path, os.O_RDONLY) }

// OpenAppend opens or creates a journal for writing. The caller must hold the
// folder's lock, and cut any torn tail with [File.Truncate] before appending.
func OpenAppend(path string) (*File, error) { return open(path, os.O_RDWR|os.O_CREATE) }

func open(path string, flag int) (*File, error) {
	file, err := os.OpenFile(path, flag, 0o666)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file: file, codec: codec.New[Entry](), size: size, encoder: encoder{codec: codec.New[packedEntry]()}}, nil
}

// Close closes the file without syncing it.
func (f *File) Close() error { return f.file.Close() }

// Sync makes what has been appended durable.
func (f *File) Sync() error { return f.file.Sync() }

// Size returns the offset of the next entry.
func (f *File) Size() int64 { return f.size }

// Truncate drops everything from offset on.
func (f *File) Truncate(offset int64) error {
	f.size = offset
	return f.file.Truncate(offset)
}

// Append writes an entry in one call, so that it survives a kill at once.
func (f *File) Append(e *Entry) (offset int64, err error) {
	f.frame.Reset()
	f.frame.Write(make([]byte, frameHeader))
	if err := f.encoder.encode(&f.frame, e); err != nil {
		return 0, err
	}
	frame := f.frame.Bytes()
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-frameHeader))
	binary.LittleEndian.PutUint32(frame[4:], codec.Checksum(frame[frameHeader:]))
	if _, err := f.file.WriteAt(frame, f.size); err != nil {
		return 0, err
	}
	offset, f.size = f.size, f.size+int64(len(frame))
	return offset, nil
}

// ErrTorn reports bytes that are not a whole entry. At the end of a journal they are
// a write cut short, or still under way; anywhere else they are damage.
var ErrTorn = fmt.Errorf("not a whole entry; %w", folder.ErrDamaged)

// At returns the entry at offset.
func (f *File) At(offset int64) (Entry, error) {
	info, err := f.file.Stat()
	if err != nil {
		return Entry{}, err
	}
	var buffer []byte
	e, err := f.read(io.NewSectionReader(f.file, offset, info.Size()), offset, info.Size(), &buffer, f.codec.Decode)
	return e.Entry, err
}

// From yields the entries from offset on. A last entry that is merely cut short ends
// the sequence quietly; any other fault ends it with an error.
func (f *File) From(offset int64) iter.Seq2[Framed, error] { return f.from(offset, f.codec.Decode) }

func (f *File) from(offset int64, decode func([]byte) (Entry, error)) iter.Seq2[Framed, error] {
	end := f.size
	return func(yield func(Framed, error) bool) {
		in := bufio.NewReaderSize(io.NewSectionReader(f.file, offset, end-offset), 256<<10)
		var buffer []byte
		for at := offset; at < end; {
			e, err := f.read(in, at, end, &buffer, decode)
			if errors.Is(err, io.ErrUnexpectedEOF) || !yield(e, err) || err != nil {
				return
			}
			at = e.End
		}
	}
}

func (f *File) read(in io.Reader, offset, end int64, buffer *[]byte, decode func([]byte) (Entry, error)) (e Framed, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s at offset %d: %w", f.file.Name(), offset, err)
		}
	}()
	var header [frameHeader]byte
	if _, err := io.ReadFull(in, header[:]); err != nil {
		return e, err
	}
	length := int64(binary.LittleEndian.Uint32(header[:]))
	e.Offset, e.End = offset, offset+frameHeader+length
	if e.End > end {
		if f.codec.IsCutShort(in) {
			return e, io.ErrUnexpectedEOF
		}
		return e, ErrTorn // it is the length that is wrong, and whole entries may follow
	}
	payload := slices.Grow((*buffer)[:0], int(length))[:length]
	*buffer = payload
	if _, err := io.ReadFull(in, payload); err != nil {
		return e, err
	}
	if length == 0 || codec.Checksum(payload) != binary.LittleEndian.Uint32(header[4:]) {
		return e, ErrTorn
	}
	e.Entry, err = decode(payload)
	return e, err
}
