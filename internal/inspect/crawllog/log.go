package crawllog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/ordered"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Options say which rows a log has, and how much of each.
type Options struct {
	Filter
	// WithoutSources leaves Via and FoundOn empty, and saves a pass over the journal.
	WithoutSources bool
	Progress       io.Writer // may be nil
}

// Log is the rows of a crawl as it stood when the log was opened. It keeps no crawl from
// starting or going on. One goroutine uses it, and must close it.
type Log struct {
	options Options
	journal *journal.File
	byEntry *leads
	length  int64
	sites   *sites
	blocks  *scope.Targets
}

// Rows yields the rows that pass a filter, oldest first, and ends at the first error.
func Rows(ctx context.Context, dir folder.Dir, options Options) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		log, err := Open(ctx, dir, options)
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer log.Close()
		for page, err := range log.Pages(ctx) {
			if !yield(page.Row, err) {
				return
			}
		}
	}
}

// Open takes from a crawl's state all that its log needs.
func Open(ctx context.Context, dir folder.Dir, options Options) (*Log, error) {
	l := &Log{options: options, byEntry: newLeads()}
	if err := l.load(ctx, dir); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) load(ctx context.Context, dir folder.Dir) (err error) {
	l.sites = &sites{unread: map[uint64][2]int64{}, reserves: map[uint64]parser.SiteOptOuts{}}
	in := &intake{filter: &l.options.Filter, sites: l.sites, byKey: newLeads(), unasked: newLeads(), keys: make([]uint64, keyBits/64)}
	defer in.byKey.Close()
	defer in.unasked.Close()
	rules, err := api.NewClient(dir).Inventory(ctx, in.add)
	if err == nil && l.options.NewAgainst != nil {
		err = in.keepNew(ctx, l.options.Progress)
	}
	if err != nil {
		return err
	}
	l.length = in.pages
	l.sites.agent = rules.Agent
	l.blocks = new(scope.Targets)
	if err := l.blocks.Add(rules.Blocks...); err != nil {
		return err
	}
	// Opened after the inventory, it holds every entry that that names.
	if l.journal, err = journal.Open(dir.Journal()); err != nil {
		return err
	}
	bySource := newLeads()
	defer bySource.Close()
	for page := range in.withSources() {
		if l.options.WithoutSources || page.source == 0 {
			l.byEntry.add(uint64(page.entry), 0, &page)
		} else {
			bySource.add(uint64(page.source), 0, &page)
		}
	}
	if err := in.byKey.Err(); err != nil {
		return err
	}
	return nameSources(ctx, l.journal, bySource, l.byEntry)
}

// Close frees the log's files.
func (l *Log) Close() error {
	if l.journal == nil {
		return l.byEntry.Close()
	}
	return errors.Join(l.byEntry.Close(), l.journal.Close())
}

// Len returns the number of URLs that [Log.Pages] goes through, of which the filter may pass fewer.
func (l *Log) Len() int64 { return l.length }

// Agent returns the crawler's name in robots directives.
func (l *Log) Agent() string { return l.sites.agent }

// Visit returns the visit in the entry at offset. Any goroutine may call it.
func (l *Log) Visit(offset int64) (*journal.Visit, error) {
	e, err := l.journal.At(offset)
	if err == nil && e.AnyVisit() == nil {
		err = fmt.Errorf("the journal has no visit at offset %d", offset)
	}
	return e.AnyVisit(), err
}

// Pages yields the pages that pass the filter, oldest first, and ends at the first error.
// In a cluster they are those that this folder's worker visited.
func (l *Log) Pages(ctx context.Context) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		var position int64
		newReader := func() *pageReader { return &pageReader{l, l.journal.OutlineCursor()} }
		for batch, err := range ordered.Map(l.byEntry.batches(ctx), batchesAhead, newReader) {
			for i := 0; i < len(batch) && err == nil; i++ {
				position++
				p := batch[i]
				if p == nil {
					continue
				}
				p.Position = position
				p.SiteOptOuts, err = l.sites.check(l.journal, p.URL)
				p.OptOuts = p.Reserved().String()
				if err == nil && !yield(p, nil) {
					return
				}
			}
			if err != nil {
				yield(new(Page), err)
				return
			}
		}
	}
}
