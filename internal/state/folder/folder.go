// Package folder owns the layout of a crawl folder, its format version and its lock.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
)

// Format is the version of everything under state/. Format 2 only adds to format 1, but
// in ways that a reader of format 1 would misread, so a folder is marked with it before it is written to.
const Format = 2

// ErrInUse reports a folder that another process is writing.
var ErrInUse = errors.New("another sidecrawl is already working in this folder")

// ErrDamaged ends the message of any damage that a rebuild mends.
var ErrDamaged = errors.New("sidecrawl verify --repair rebuilds the state from what is left")

// Dir is the path of a crawl folder.
type Dir string

// WARC returns the folder of WARC files.
func (d Dir) WARC() string { return d.join("warc") }

// Index returns the CDXJ index.
func (d Dir) Index() string { return d.join("index.cdxj") }

// Graph returns the folder of graph files.
func (d Dir) Graph() string { return d.join("graph") }

// Report returns the HTML report.
func (d Dir) Report() string { return d.join("report.html") }

// State returns a private file by name or, with none, the folder that holds them.
func (d Dir) State(name ...string) string {
	return filepath.Join(d.join("state"), filepath.Join(name...))
}

// Journal returns the journal, which is also the edge store.
func (d Dir) Journal() string { return d.State("journal") }

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Exists reports whether d has been made a crawl folder.
func (d Dir) Exists() bool {
	_, err := os.Stat(d.State("format"))
	return err == nil
}

// Check fails unless d is a crawl folder that this build can read.
func (d Dir) Check() error {
	_, err := d.format()
	return err
}

func (d Dir) format() (int, error) {
	if info, err := os.Stat(string(d)); err == nil && !info.IsDir() {
		return 0, fmt.Errorf("%s is a file; name the crawl folder, which is a config's output", d)
	}
	text, err := os.ReadFile(d.State("format"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s is not a crawl folder: it has no state/format", d)
	}
	if err != nil {
		return 0, err
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || format < 1 {
		return 0, fmt.Errorf("%s is damaged: it should hold a version number", d.State("format"))
	}
	if format > Format {
		return 0, fmt.Errorf("%s has state format %d, and this sidecrawl reads up to format %d: use a newer sidecrawl", d, format, Format)
	}
	return format, nil
}

// Lock makes d a crawl folder of the present format if it is not one, and keeps other writers out until
// unlock is called or the process ends.
func (d Dir) Lock() (unlock func(), err error) {
	if err := os.MkdirAll(d.State(), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(d.State("lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%s: %w", d, ErrInUse)
	}
	unlock = func() { _ = lock.Unlock() }
	if err := d.upgrade(); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// upgrade marks a new or older folder with the present format.
func (d Dir) upgrade() error {
	if d.Exists() {
		if format, err := d.format(); err != nil || format == Format {
			return err
		}
	}
	// Outputs of format 1 index 304s, which hide the page from replay. Without their stamp they are written again.
	if err := os.RemoveAll(d.State("outputs")); err != nil {
		return err
	}
	return atomicfile.WriteBytes(d.State("format"), fmt.Appendln(nil, Format))
}
