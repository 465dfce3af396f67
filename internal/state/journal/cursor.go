package journal

import (
	"bufio"
	"io"
)

// Cursor reads chosen entries. Those asked for in rising order, and near each other, cost
// no call to the system each. One goroutine uses it.
type Cursor struct {
	file   *File
	decode func([]byte) (Entry, error)
	in     *bufio.Reader
	next   int64 // the offset at which in stands, or -1
	buffer []byte
}

// Cursor returns a cursor that gives whole entries.
func (f *File) Cursor() *Cursor { return f.cursor(f.codec.Decode) }

// OutlineCursor returns a cursor that gives entries as [File.Outlines] does.
func (f *File) OutlineCursor() *Cursor { return f.cursor(outlineDecoder()) }

func (f *File) cursor(decode func([]byte) (Entry, error)) *Cursor {
	return &Cursor{file: f, decode: decode, in: bufio.NewReaderSize(nil, 32<<10), next: -1}
}

// At returns the entry at offset.
func (c *Cursor) At(offset int64) (Entry, error) {
	gap := offset - c.next
	if c.next >= 0 && gap >= 0 && gap <= int64(c.in.Buffered()) {
		_, _ = c.in.Discard(int(gap)) // they are in memory
	} else {
		c.in.Reset(io.NewSectionReader(c.file.file, offset, c.file.size-offset))
	}
	e, err := c.file.read(c.in, offset, c.file.size, &c.buffer, c.decode)
	c.next = e.End
	if err != nil {
		c.next = -1
	}
	return e.Entry, err
}
