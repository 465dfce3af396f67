package novelty

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// batchSize is how many documents are looked up together.
const batchSize = 100_000

// Options say what a crawl is held against.
type Options struct {
	Servers release.Servers
	Against []string // as for [urlindex.Open]
	Sample  int64    // if not 0, only so many random pages are looked up
	// Out is the folder for the lists and the report. If empty, there are none.
	Out    string
	Format listing.Format // of the table by host
}

type run struct {
	Options
	result    Result
	documents *documents
	pages     int64 // in the crawl
	sources   *urlindex.Set
}

// Run finds what is new in the crawl in dir.
func Run(ctx context.Context, dir folder.Dir, o Options) (_ Result, err error) {
	if err := dir.Check(); err != nil {
		return Result{}, err
	}
	if o.Out != "" { // now, and not after an hour of lookups
		if err := os.MkdirAll(o.Out, 0o777); err != nil {
			return Result{}, err
		}
	}
	r := &run{Options: o, result: Result{Crawl: string(dir), ByHop: []Hop{}, ByFound: map[Way]Split{}}}
	if r.sources, err = urlindex.Open(ctx, o.Servers, o.Against...); err != nil {
		return Result{}, err
	}
	defer r.sources.Close()
	if r.documents, err = readDocuments(ctx, dir); err != nil {
		return Result{}, err
	}
	defer r.documents.Close()
	r.prepare(dir)
	cost, err := r.plan(ctx)
	if err != nil {
		return Result{}, err
	}
	err = r.writeFiles(func(out *output) error { return r.lookUp(ctx, cost, out) })
	return r.result, err
}

func (r *run) prepare(dir folder.Dir) {
	for _, name := range r.sources.Names() {
		r.result.Sources = append(r.result.Sources, Source{Name: name})
	}
	if dir.IsImported() {
		r.result.Notes = append(r.result.Notes, "The folder was made by graph build, which knows neither hops, nor how pages were found, nor robots.txt.")
	} else {
		for _, way := range Ways() {
			r.result.ByFound[way] = Split{}
		}
	}
	if r.Sample == 0 {
		return
	}
	for d := range r.documents.all() {
		if d.isPage {
			r.pages++
		}
	}
}

// batches yields the documents to look up, the same each time. A batch is valid until the next.
func (r *run) batches() iter.Seq[[]document] {
	return func(yield func([]document) bool) {
		sample := newPicker(r.Sample, r.pages)
		var batch []document
		for d := range r.documents.all() {
			if r.Sample > 0 && (!d.isPage || !sample.picks()) {
				continue
			}
			batch = append(batch, d)
			if len(batch) < batchSize {
				continue
			}
			if !yield(batch) {
				return
			}
			batch = batch[:0]
		}
		yield(batch)
	}
}

// keysOf returns two keys for each document: its own, and its host's.
func keysOf(batch []document) []urlindex.Key {
	keys := make([]urlindex.Key, 0, 2*len(batch))
	for _, d := range batch {
		keys = append(keys, d.key, d.key.Host())
	}
	return keys
}

// plan says what the lookups will take.
func (r *run) plan(ctx context.Context) (cost urlindex.Cost, err error) {
	var count int64
	for batch := range r.batches() {
		if err := errors.Join(ctx.Err(), r.sources.Plan(keysOf(batch), &cost)); err != nil {
			return cost, err
		}
		count += int64(len(batch))
	}
	takes, duration := "nothing to download", r.sources.Duration(cost)
	if cost.Requests > 0 {
		takes = fmt.Sprintf("%s, %s, about %s", english.Plural(int(cost.Requests), "request", ""), humanize.Bytes(uint64(cost.Download)), duration.Round(time.Second))
	}
	if duration > 10*time.Minute && r.Sample == 0 {
		takes += ". Ctrl-C keeps what has been read, and --sample 1000 gives an estimate sooner"
	}
	r.Servers.Client.Notify("Looking up %s in %s: %s", english.Plural(int(count), "URL", ""), listing.Printable(strings.Join(r.sources.Names(), ", ")), takes)
	return cost, r.documents.sorter.Err()
}

func (r *run) lookUp(ctx context.Context, cost urlindex.Cost, out *output) error {
	bar := progress.Bytes(r.Servers.Client.Progress, "index", cost.Work)
	defer bar.Close()
	hosts := hostTally{finished: func(row HostRow) error {
		r.result.Hosts.add(row.IsNew)
		return out.addHost(row)
	}}
	for batch := range r.batches() {
		holders, err := r.sources.Lookup(ctx, keysOf(batch), bar)
		if err != nil {
			return err
		}
		for i, d := range batch {
			if !d.isPage {
				r.result.Other.add(holders[2*i] == "")
				continue
			}
			p := page{document: d, holder: holders[2*i], isHostNew: holders[2*i+1] == ""}
			if p.isNew() {
				p.isForbidden, err = r.documents.isForbidden(d.url)
			}
			r.count(p)
			if err := errors.Join(err, hosts.add(p), out.addPage(p)); err != nil {
				return err
			}
		}
	}
	if r.Sample > 0 {
		r.result.Sample = estimate(r.result.Pages.Split, r.pages)
	}
	return errors.Join(hosts.flush(), r.documents.sorter.Err())
}

// page is a document of HTML that has been looked up.
type page struct {
	document
	holder      string // the first source that holds it
	isHostNew   bool
	isForbidden bool // to CCBot, and new
}

func (p page) isNew() bool { return p.holder == "" }

func (r *run) count(p page) {
	result, isNew := &r.result, p.isNew()
	result.Pages.add(isNew)
	switch {
	case !isNew:
		result.Sources[slices.Index(r.sources.Names(), p.holder)].Known++
	case p.isForbidden:
		result.Pages.Forbidden++
	default:
		result.Pages.Allowed++
	}
	for hop := len(result.ByHop); hop <= int(p.hop); hop++ {
		result.ByHop = append(result.ByHop, Hop{Hop: hop})
	}
	result.ByHop[p.hop].add(isNew)
	if split, ok := result.ByFound[p.way()]; ok {
		split.add(isNew)
		result.ByFound[p.way()] = split
	}
}
