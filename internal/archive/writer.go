package archive

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// OpenSuffix ends the name of a file that is still being written.
const OpenSuffix = ".open"

// Info goes in each file's warcinfo record.
type Info struct {
	UserAgent string
	Operator  string
}

// NewName returns a file name that sorts by serial and is unique across machines.
func NewName(serial int, now time.Time) string {
	return fmt.Sprintf("sidecrawl-%s-%05d-%s.warc.gz", now.UTC().Format(timestampLayout), serial, strings.ToLower(rand.Text()[:6]))
}

// SerialOf returns the serial in a name that [NewName] made.
func SerialOf(name string) (serial int, ok bool) {
	parts := strings.Split(name, "-")
	if len(parts) != 4 || parts[0] != "sidecrawl" {
		return 0, false
	}
	serial, err := strconv.Atoi(parts[2])
	return serial, err == nil
}

// Writer appends visits to one WARC file.
type Writer struct {
	dir, name string
	file      *os.File
	size      int64
}

// Create starts the file name in dir with its warcinfo record.
func Create(dir, name string, info Info, now time.Time) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, name+OpenSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	first := NewComposer().Info(name, now, fmt.Sprintf(
		"software: sidecrawl/%s\r\nformat: WARC File Format 1.1\r\n"+
			"conformsTo: https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/\r\n"+
			"robots: obey\r\noperator: %s\r\nhttp-header-user-agent: %s\r\n",
		version.Number, oneLine(info.Operator), oneLine(info.UserAgent)))
	if _, err = file.Write(first); err == nil {
		err = atomicfile.SyncDir(dir)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{dir: dir, name: name, file: file, size: int64(len(first))}, nil
}

// Size returns the bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// Append writes a visit's composed records, and moves stored to where they now lie.
func (w *Writer) Append(records []byte, stored *journal.Stored) error {
	if _, err := w.file.Write(records); err != nil {
		return err
	}
	stored.File, stored.Offset = w.name, w.size
	if stored.ResponseLength > 0 {
		stored.ResponseOffset += w.size
	}
	w.size += int64(len(records))
	return nil
}

// Sync makes what has been appended durable. It may run beside Append and Close.
func (w *Writer) Sync() error {
	if err := w.file.Sync(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// Close syncs and closes the file, leaving it to be sealed.
func (w *Writer) Close() error { return errors.Join(w.Sync(), w.file.Close()) }

// Seal cuts an open file to length and gives it its final name, after which it never
// changes. One of length zero is removed. A file that is not open is left alone.
func Seal(dir, name string, length int64) error {
	path := filepath.Join(dir, name+OpenSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := errors.Join(file.Truncate(length), file.Sync(), file.Close()); err != nil {
		return err
	}
	if length == 0 {
		return os.Remove(path)
	}
	return atomicfile.Rename(path, filepath.Join(dir, name))
}

// IsLost reports whether a visit's records should be in an open file but are not,
// as after a power cut. Sealed files were synced before they were renamed.
func IsLost(dir string, stored journal.Stored) (bool, error) {
	if stored.File == "" {
		return false, nil
	}
	file, err := os.Open(filepath.Join(dir, stored.File+OpenSuffix))
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() < stored.Offset+stored.Length {
		return err == nil, err
	}
	records := make([]byte, stored.Length)
	if _, err := file.ReadAt(records, stored.Offset); err != nil {
		return false, err
	}
	return codec.Checksum(records) != stored.CRC, nil
}
