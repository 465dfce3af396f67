package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Salvage seals an open file of which no journal knows, after its last whole visit.
// One that is damaged, and not merely cut short, is left as it is: whole visits may
// follow the damage.
func Salvage(dir, name string) error {
	f, err := Open(dir, name)
	if err != nil {
		return err
	}
	var length int64
	for x, fault := range f.Exchanges(0, f.Size) {
		if fault != nil {
			err = fmt.Errorf("%w; the file is left open, since cutting it there could lose records", fault)
		} else if x.Outcome.Has("purpose") {
			length = x.End
		}
	}
	if err != nil && isBlank(f.Section(length, f.Size)) {
		err = nil
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	return Seal(dir, f.Name, length)
}

// isBlank reports whether there are only zeros, as a power cut can leave.
func isBlank(r io.Reader) bool {
	for buffer := make([]byte, 64<<10); ; {
		n, err := r.Read(buffer)
		if len(bytes.TrimLeft(buffer[:n], "\x00")) > 0 || err != nil {
			return n == 0 && errors.Is(err, io.EOF)
		}
	}
}

// Reindex writes the index of the files in dir from their records alone.
func Reindex(dir, indexPath string) (err error) {
	index := NewIndex("")
	defer func() { err = errors.Join(err, index.Close()) }()
	names, err := Files(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := index.addFile(dir, name); err != nil {
			return err
		}
	}
	return index.Save(indexPath)
}

func (x *Index) addFile(dir, name string) error {
	f, err := Open(dir, name)
	if err != nil {
		return err
	}
	defer f.Close()
	for r, err := range f.records(0, f.Size) {
		if err != nil {
			return err
		}
		if r.IsCapture() {
			a, err := r.Answer(f.Name)
			if err != nil {
				return f.fault(r.Offset, err)
			}
			x.Add(a.IndexEntry, a.Date)
		}
	}
	return nil
}
