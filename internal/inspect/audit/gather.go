package audit

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// expected is what the journal says of one WARC file.
type expected struct {
	length      int64
	first, last time.Time
	visits      []located // those that concern the subject
}

type located struct {
	journal.Stored
	needsBody bool
}

// gather reads the requests that concern the subject. It goes by the journal only while
// the files agree with it, so records that were added or changed are audited too.
func (a *auditor) gather() error {
	files, err := a.expect(a.Subject.topics())
	if err != nil {
		return err
	}
	names, err := archive.Files(a.dir.WARC())
	if err != nil {
		return err
	}
	for _, name := range names {
		name = strings.TrimSuffix(name, archive.OpenSuffix)
		if files[name] == nil {
			files[name] = &expected{}
		}
	}
	bar := progress.Count(a.log, "Reading WARC files", int64(len(files)))
	defer bar.Close()
	for rank, name := range slices.Sorted(maps.Keys(files)) {
		if err := a.readFile(rank, name, files[name]); err != nil {
			return err
		}
		bar.Add(1)
	}
	return nil
}

func (a *auditor) expect(topics []locator.Topic) (map[string]*expected, error) {
	files := map[string]*expected{}
	hosts := map[string]bool{}
	if !a.dir.Exists() {
		return files, nil
	}
	var opened time.Time
	var worker string
	a.delivered = nil
	for e, err := range locator.Search(a.dir, topics...) {
		if err != nil {
			return nil, err
		}
		if e.Joined != nil {
			worker = e.Joined.Worker
		}
		if e.Opened != "" {
			opened = e.Time
		}
		if d := e.Delivery; d != nil && d.Visit.Worker != worker {
			a.delivered = append(a.delivered, deliveredRequest(d.Visit))
		}
		v := e.Visit
		if v == nil {
			continue
		}
		f := files[v.Stored.File]
		if f == nil {
			f = &expected{first: opened}
			files[v.Stored.File] = f
		}
		f.length = v.Stored.Offset + v.Stored.Length
		f.last = e.Time
		if v.Start.Before(f.first) {
			f.first = v.Start
		}
		isCovered := a.Subject.covers(v.URL.Host(), v.Addr)
		if isCovered {
			hosts[v.URL.Host()] = true
		}
		// Which hosts an address has is not yet known, so any robots.txt may be one of theirs.
		if isCovered || v.For != "" && (a.Subject.addr.IsValid() || a.Subject.covers(parser.URL(v.For).Host(), v.Addr)) {
			f.visits = append(f.visits, located{v.Stored, v.Purpose == journal.Robots})
		}
	}
	if !a.Subject.addr.IsValid() || len(topics) > 1 || len(hosts) == 0 {
		return files, nil
	}
	for host := range hosts { // their robots.txt may have come from other addresses
		topics = append(topics, locator.Robots(host))
	}
	return a.expect(topics)
}

func (a *auditor) readFile(rank int, name string, want *expected) error {
	unread := func(offset int64, problem error) {
		a.blind = append(a.blind, positionOf(rank, offset))
		if want.length == 0 || a.overlaps(want.first, want.last) {
			a.report.Unread = append(a.report.Unread, problem.Error())
		}
	}
	f, err := archive.Open(a.dir.WARC(), name)
	if errors.Is(err, os.ErrNotExist) {
		if len(want.visits) > 0 {
			unread(0, fmt.Errorf("%s is missing", name))
		}
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()

	isIntact, err := want.matches(f)
	if err != nil {
		return err
	}
	exchanges := f.Exchanges(0, f.Size)
	if isIntact && !a.Subject.isEveryone() {
		exchanges = want.skim(f)
	}
	var reached int64
	for x, err := range exchanges {
		var r *request
		if err == nil {
			r, err = readRequest(x)
		}
		if err != nil {
			unread(reached, fmt.Errorf("part of %s could not be read: %w", name, err))
			return nil
		}
		r.File, r.Position, reached = name, positionOf(rank, r.Offset), x.End
		if err := errors.Join(a.keep(r), a.ctx.Err()); err != nil {
			return err
		}
	}
	if !isIntact {
		unread(f.Size, fmt.Errorf("%s is not as the crawl wrote it", name))
	}
	return nil
}

// matches reports whether the journal can be trusted to say where a file's records are.
func (want *expected) matches(f *archive.File) (bool, error) {
	for _, v := range want.visits {
		if ok, err := f.Holds(v.Stored); !ok {
			return false, err
		}
	}
	if f.Size > want.length && want.length > 0 && !f.IsOpen { // it may have grown since, but only by whole records
		_, misplaced := f.RecordAt(want.length)
		return misplaced == nil, nil
	}
	return f.Size >= want.length, nil
}

// skim yields the subject's visits, and whatever follows the last that the journal knows.
func (want *expected) skim(f *archive.File) iter.Seq2[*archive.Exchange, error] {
	return func(yield func(*archive.Exchange, error) bool) {
		for _, v := range want.visits {
			x, err := f.Skim(v.Stored)
			if err == nil && v.needsBody && x.Response != nil {
				x.Response, err = f.RecordAt(x.Response.Offset)
			}
			if !yield(x, err) {
				return
			}
		}
		f.Exchanges(want.length, f.Size)(yield)
	}
}
