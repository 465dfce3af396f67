package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	checkpointInterval = 5 * time.Second
	writeSize          = 256 << 10
)

// checkpoint is the content of state/imported.
type checkpoint struct {
	Length int64            `cbor:"1,keyasint"` // of the journal
	Inputs map[string]place `cbor:"2,keyasint"` // by location
	// Revisits are the offsets of visits whose links await a payload, by its digest.
	Revisits map[string][]int64 `cbor:"3,keyasint"`
	Sought   int64              `cbor:"4,keyasint"` // the journal's length when those were last looked for
	Exported int64              `cbor:"5,keyasint"` // and when the graphs were last written
	Regained int64              `cbor:"6,keyasint"` // links that revisits got from payloads
}

// place is how far an input has been read, and what was found so far.
type place struct {
	Version string       `cbor:"1,keyasint,omitempty"`
	Records int64        `cbor:"2,keyasint,omitempty"` // of a file, damaged ones included
	Last    journal.Mark `cbor:"3,keyasint,omitzero"`  // of a crawl folder
	Done    bool         `cbor:"4,keyasint,omitempty"`

	Visits     int64 `cbor:"5,keyasint,omitempty"`
	Links      int64 `cbor:"6,keyasint,omitempty"`
	Damaged    int64 `cbor:"7,keyasint,omitempty"`
	HasBodies  bool  `cbor:"8,keyasint,omitempty"` // it holds response records, and can be read again
	HasArchive bool  `cbor:"9,keyasint,omitempty"` // its visits say where their records lie
}

// store is the folder being built. Its methods are safe for concurrent use.
type store struct {
	dir     folder.Dir
	journal *journal.File
	unlock  func()

	mu        sync.Mutex
	state     checkpoint
	saved     time.Time
	unwritten []byte // the journal's next frames
}

func errHoldsCrawl(dir folder.Dir) error {
	return fmt.Errorf("%s holds a crawl, which graph build will not write into: give --out a new folder, and this one as an input", dir)
}

// checkOutput refuses a folder that has anything of a crawl's and that no build began.
func checkOutput(dir folder.Dir) error {
	if dir.IsImported() {
		return nil
	}
	for _, path := range []string{dir.Journal(), dir.Index()} {
		if _, err := os.Stat(path); err == nil {
			return errHoldsCrawl(dir)
		}
	}
	for _, path := range []string{dir.WARC(), dir.Graph()} {
		if entries, _ := os.ReadDir(path); len(entries) > 0 {
			return fmt.Errorf("%s holds files that graph build did not write: give --out a new folder", path)
		}
	}
	return nil
}

func openStore(dir folder.Dir) (*store, error) {
	if err := checkOutput(dir); err != nil { // before the lock, which would make it a folder of ours
		return nil, err
	}
	unlock, err := dir.Lock()
	if err != nil {
		return nil, err
	}
	s := &store{dir: dir, unlock: unlock, saved: time.Now()}
	if err := s.recover(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// recover loads the last checkpoint and cuts off the visits that came after it.
func (s *store) recover() error {
	content, err := os.ReadFile(s.dir.Imported())
	if errors.Is(err, fs.ErrNotExist) {
		s.state = checkpoint{Inputs: map[string]place{}, Revisits: map[string][]int64{}, Exported: -1}
		if err = checkOutput(s.dir); err == nil {
			err = s.writeState()
		}
	} else if err == nil {
		s.state, err = codec.New[checkpoint]().Decode(content)
		if err != nil || s.state.Inputs == nil || s.state.Revisits == nil {
			return fmt.Errorf("%s is damaged: build into a new folder", s.dir.Imported())
		}
	}
	if err != nil {
		return err
	}
	if s.journal, err = journal.OpenAppend(s.dir.Journal()); err != nil {
		return err
	}
	if s.journal.Size() < s.state.Length {
		return fmt.Errorf("%s is shorter than it was left: build into a new folder", s.dir.Journal())
	}
	for e, err := range s.journal.From(s.state.Length) {
		if err == nil && e.Visit == nil {
			return errHoldsCrawl(s.dir)
		}
	}
	return s.journal.Truncate(s.state.Length)
}

func (s *store) close() error {
	defer s.unlock()
	if s.journal == nil {
		return nil
	}
	return s.journal.Close()
}

// placeOf returns where to go on in an input. A file that has changed starts again.
func (s *store) placeOf(in input) place {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.state.Inputs[in.location]; p.Version == in.version {
		return p
	}
	return place{Version: in.version}
}

// advance appends a visit, if there is one, and notes that its input has come to p.
// No checkpoint falls between the two.
func (s *store) advance(in input, p *place, v *journal.Visit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v != nil {
		offset, err := s.append(v)
		if err != nil {
			return err
		}
		p.Visits++
		p.Links += int64(len(v.Links))
		if awaitsPayload(v) {
			s.state.Revisits[v.Digest] = append(s.state.Revisits[v.Digest], offset)
		}
	}
	s.state.Inputs[in.location] = *p
	if time.Since(s.saved) < checkpointInterval {
		return nil
	}
	return s.save()
}

func (s *store) append(v *journal.Visit) (offset int64, err error) {
	if len(s.unwritten) >= writeSize {
		if err := s.flush(); err != nil {
			return 0, err
		}
	}
	offset = s.journal.Size() + int64(len(s.unwritten))
	s.unwritten, err = s.journal.AppendFrame(s.unwritten, &journal.Entry{Time: v.End(), Visit: v})
	return offset, err
}

func (s *store) flush() error {
	err := s.journal.WriteFrames(s.unwritten)
	if err == nil {
		s.unwritten = s.unwritten[:0]
	}
	return err
}

// save makes a checkpoint. The caller holds the mutex, or no worker runs.
func (s *store) save() error {
	if err := errors.Join(s.flush(), s.journal.Sync()); err != nil {
		return err
	}
	s.state.Length = s.journal.Size()
	return s.writeState()
}

func (s *store) writeState() error {
	content, err := codec.New[checkpoint]().Encode(&s.state)
	if err == nil {
		err = atomicfile.WriteBytes(s.dir.Imported(), content)
	}
	s.saved = time.Now()
	return err
}
