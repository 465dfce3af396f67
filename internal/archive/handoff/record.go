package handoff

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// Status is how far the command has come.
type Status struct {
	Done    int      `json:"done"`
	Waiting int      `json:"waiting"`
	Failure *Attempt `json:"failure,omitempty"` // the latest, while its file waits
}

// Attempt is one run of the command, and a line of the record.
type Attempt struct {
	Time  time.Time `json:"time"`
	File  string    `json:"file"`
	Error string    `json:"error,omitempty"`
}

// record is what the attempts so far add up to.
type record struct {
	dir     folder.Dir
	done    map[string]bool
	failure Attempt
}

func recordPath(dir folder.Dir) string { return dir.State("on-warc") }

// ReadStatus returns nil for a folder that has never been crawled with a command.
func ReadStatus(dir folder.Dir) (*Status, error) {
	r, err := readRecord(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	waiting, err := r.waiting()
	s := &Status{Done: len(r.done), Waiting: len(waiting)}
	if slices.Contains(waiting, r.failure.File) {
		s.Failure = &r.failure
	}
	return s, err
}

func readRecord(dir folder.Dir) (*record, error) {
	text, err := os.ReadFile(recordPath(dir))
	r := &record{dir: dir, done: map[string]bool{}}
	for line := range bytes.Lines(text) {
		var a Attempt
		if json.Unmarshal(line, &a) == nil { // a line that a kill tore counts for nothing
			r.apply(a)
		}
	}
	return r, err
}

func (r *record) apply(a Attempt) {
	if a.Error == "" {
		r.done[a.File] = true
	} else {
		r.failure = a
	}
}

func (r *record) add(a Attempt) error {
	r.apply(a)
	line, _ := json.Marshal(a) // strings and a time always encode
	return r.write(append([]byte("\n"), line...))
}

func (r *record) write(text []byte) error {
	file, err := os.OpenFile(recordPath(r.dir), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Sync(), file.Close())
}

// waiting returns the sealed files that are not done, oldest first.
func (r *record) waiting() ([]string, error) {
	names, err := archive.Files(r.dir.WARC())
	return slices.DeleteFunc(names, func(name string) bool { return r.done[name] || strings.HasSuffix(name, archive.OpenSuffix) }), err
}
