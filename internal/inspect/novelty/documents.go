package novelty

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const sortMemory = 32 << 20

// document is a URL that was answered with 200.
type document struct {
	key    urlindex.Key
	url    parser.URL
	isPage bool
	provenance
}

// documents are a crawl's, sorted by key. A record is the key and the URL, each before a
// zero; its kind; and the hop at which it was requested. They must be closed.
type documents struct {
	sorter      *extsort.Sorter
	journal     *journal.File
	provenances *provenances
	ccBot       *ccBot
}

// The kinds. A URL's first record stands for it, so one that was ever a page is one.
const (
	pageKind = iota
	otherKind
)

func readDocuments(ctx context.Context, dir folder.Dir) (d *documents, err error) {
	d = &documents{provenances: newProvenances(), ccBot: newCCBot()}
	if !dir.IsImported() {
		_, err = api.NewClient(dir).Inventory(ctx, func(part *ledger.Inventory) {
			d.provenances.add(part)
			d.ccBot.add(part)
		})
	}
	if err == nil {
		d.journal, err = journal.Open(dir.Journal())
	}
	if err != nil {
		return nil, err
	}
	d.sorter = extsort.New("", sortMemory)
	if err := d.readJournal(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *documents) Close() error { return errors.Join(d.sorter.Close(), d.journal.Close()) }

func (d *documents) readJournal(ctx context.Context) error {
	keyOf := urlindex.Keys()
	var record []byte
	for e, err := range d.journal.Outlines(0) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		v := e.Visit
		if v == nil {
			continue
		}
		d.provenances.note(v, e.Offset)
		if v.Status != http.StatusOK || v.Purpose != journal.Page && v.Purpose != journal.Asset {
			continue
		}
		kind := byte(otherKind)
		if v.MediaType == "text/html" || v.MediaType == "application/xhtml+xml" {
			kind = pageKind
		}
		record = append(append(record[:0], keyOf(v.URL)...), 0)
		record = append(append(record, v.URL...), 0, kind, v.Hop)
		d.sorter.Add(record)
	}
	return d.sorter.Err()
}

func (d *documents) isForbidden(u parser.URL) (bool, error) { return d.ccBot.isForbidden(d.journal, u) }

// all yields each document once, but no asset: those were fetched for replay, and are no finds.
func (d *documents) all() iter.Seq[document] {
	return func(yield func(document) bool) {
		var last parser.URL
		for record := range d.sorter.All() {
			key, rest, _ := bytes.Cut(record, []byte{0})
			url, rest, _ := bytes.Cut(rest, []byte{0})
			if string(url) == string(last) {
				continue
			}
			last = parser.URL(url)
			p := d.provenances.of(last, rest[1])
			if !p.isAsset() && !yield(document{urlindex.Key(key), last, rest[0] == pageKind, p}) {
				return
			}
		}
	}
}
