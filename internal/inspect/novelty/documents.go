package novelty

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"net/http"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const sortMemory = 32 << 20

// document is a URL that was answered with 200.
type document struct {
	key         urlindex.Key
	url         parser.URL
	isPage      bool
	isForbidden bool // to CCBot
	provenance
}

// documents are a crawl's, sorted by key. A record is the key and the URL, each before a
// zero; a byte of flags; the hop at which it was requested; and its id in provenances.
type documents struct {
	sorter      *extsort.Sorter
	provenances *provenances
}

// The flags. A URL's first record stands for it, so one that was ever a page is one.
const (
	forbiddenFlag = 1 << iota
	otherFlag
)

func readDocuments(ctx context.Context, dir folder.Dir) (_ *documents, err error) {
	p, err := openProvenances(dir)
	if err != nil {
		return nil, err
	}
	d := &documents{extsort.New("", sortMemory), p}
	err = d.readJournal(ctx, dir)
	if err = errors.Join(err, p.finish(), d.sorter.Err()); err != nil {
		return nil, errors.Join(err, d.sorter.Close())
	}
	return d, nil
}

func (d *documents) readJournal(ctx context.Context, dir folder.Dir) error {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer file.Close()
	keyOf, ccBot := urlindex.Keys(), newCCBot(file)
	var record []byte
	for e, err := range file.Outlines() {
		if err := errors.Join(err, ctx.Err(), ccBot.err); err != nil {
			return err
		}
		ccBot.learn(e)
		v := e.Visit
		if v == nil {
			continue
		}
		id := d.provenances.note(v, e.Offset)
		if v.Status != http.StatusOK || v.Purpose != journal.Page && v.Purpose != journal.Asset {
			continue
		}
		var flags byte
		if v.MediaType != "text/html" && v.MediaType != "application/xhtml+xml" {
			flags = otherFlag
		} else if ccBot.isForbidden(v.URL) {
			flags = forbiddenFlag
		}
		record = append(append(record[:0], keyOf(v.URL)...), 0)
		record = append(append(record, v.URL...), 0, flags, v.Hop)
		d.sorter.Add(binary.BigEndian.AppendUint64(record, id))
	}
	return ccBot.err
}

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
			flags := rest[0]
			p := d.provenances.of(binary.BigEndian.Uint64(rest[2:]), rest[1])
			if !p.isAsset() && !yield(document{urlindex.Key(key), last, flags&otherFlag == 0, flags&forbiddenFlag != 0, p}) {
				return
			}
		}
	}
}
