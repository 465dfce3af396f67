package graph

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Update returns the host graph that [Build] gives with the zero [Options], at a cost that
// follows what the crawl has added since the last call and the size of that graph, and not
// the number of pages. It keeps its working files in the crawl's folder, so only one
// process may call it at a time. read, if not nil, is told how far it has read the journal.
func Update(ctx context.Context, dir string, read func(done, total int64)) (*Graph, error) {
	crawl := folder.Dir(dir)
	if err := crawl.Check(); err != nil {
		return nil, err
	}
	file, err := journal.Open(crawl.Journal())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if read == nil {
		read = func(_, _ int64) {}
	}

	u := updater{dir: crawl.State("graph"), journal: file, read: read}
	u.summary = loadSummary(u.dir, file)
	err = u.catchUp(ctx)
	if errors.Is(err, sstable.ErrDamaged) || errors.Is(err, fs.ErrNotExist) { // the journal has all that they had
		u.summary = new(summary)
		err = u.catchUp(ctx)
	}
	if err != nil {
		return nil, err
	}
	return u.summary.graph(ctx)
}

// updater brings a summary up to date.
//
// Invariant: the summary's segments hold the visit that counts for every URL up to its mark,
// each under its host. So a host that has had a visit since can be summed up again by itself.
type updater struct {
	dir     string
	journal *journal.File
	read    func(done, total int64)
	summary *summary
}

func (u *updater) catchUp(ctx context.Context) (err error) {
	if u.summary.Mark.End == u.journal.Size() {
		return nil
	}
	if err := os.MkdirAll(u.dir, 0o777); err != nil {
		return err
	}
	added := extsort.New(u.dir, sortMemory)
	defer func() { err = errors.Join(err, added.Close()) }()
	hosts, err := u.readJournal(ctx, added)
	if err != nil {
		return err
	}
	if len(hosts) > 0 {
		if err := u.addSegment(added); err != nil {
			return err
		}
		if err := u.sumUp(ctx, hosts); err != nil {
			return err
		}
	}
	return u.summary.save(u.dir)
}

// readJournal sorts the visits after the mark, moves the mark, and returns their hosts' names in order.
func (u *updater) readJournal(ctx context.Context, added *extsort.Sorter) (hosts []string, err error) {
	var (
		start, last = u.summary.Mark.End, u.summary.Mark.Offset
		names       = map[string]string{}
		visits      visitEncoder
		record      []byte
	)
	for e, err := range u.journal.OriginOutlines(start) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		last = e.Offset
		u.read(e.End-start, u.journal.Size()-start)
		if !isRequest(e) || !e.Visit.URL.IsWeb() {
			continue
		}
		host := e.Visit.URL.Host()
		if names[host] == "" {
			host = strings.Clone(host)
			names[host] = release.Reverse(host)
		}
		record = visits.append(appendName(record[:0], names[host]), e)
		added.Add(record)
	}
	u.summary.Mark, err = u.journal.MarkAt(last)
	return slices.Sorted(maps.Values(names)), err
}

// addSegment writes the sorted visits as a segment. It takes in the latest segments that
// are no larger than what it has so far, which keeps their number logarithmic.
func (u *updater) addSegment(added *extsort.Sorter) error {
	s := u.summary
	next := segment{Name: fmt.Sprintf("visits-%d", s.Mark.End), Bytes: s.Mark.End}
	for _, earlier := range s.Segments {
		next.Bytes -= earlier.Bytes
	}
	keep := len(s.Segments)
	for keep > 0 && s.Segments[keep-1].Bytes <= next.Bytes {
		keep--
		next.Bytes += s.Segments[keep].Bytes
	}

	tables, err := openSegments(u.dir, s.Segments[keep:])
	if err != nil {
		return err
	}
	defer tables.close()
	fresh, stop := iter.Pull(added.All())
	defer stop()
	s.Segments = append(s.Segments[:keep], next)
	return atomicfile.Write(filepath.Join(u.dir, next.Name), func(w io.Writer) error {
		err := sstable.Write(w, latestVisits(tables.merge(nil, fresh)))
		return cmp.Or(tables.err(), added.Err(), err)
	})
}

// sumUp replaces the rows of some hosts.
func (u *updater) sumUp(ctx context.Context, hosts []string) error {
	tables, err := openSegments(u.dir, u.summary.Segments)
	if err != nil {
		return err
	}
	defer tables.close()
	rows := u.summary.edit()
	var v visit
	for _, host := range hosts {
		prefix := appendName(nil, host)
		row := rows.restart(host)
		for record := range latestVisits(tables.merge(prefix)) {
			v.decode(record[len(prefix):])
			row.add(&v)
		}
		row.finish()
		if err := cmp.Or(tables.err(), ctx.Err()); err != nil {
			return err
		}
	}
	rows.renumber()
	return nil
}

// latestVisits keeps the first of each URL's records, which is the one that counts.
func latestVisits(records iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var last []byte
		for record := range records {
			_, rest := cutName(record)
			_, rest = cutName(rest)
			key := record[:len(record)-len(rest)]
			if bytes.Equal(key, last) {
				continue
			}
			last = append(last[:0], key...)
			if !yield(record) {
				return
			}
		}
	}
}
