package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// defaultWorkers stays under the ten downloads at once of Common Crawl's own client.
const defaultWorkers = 8

// Options are what a build needs besides its inputs.
type Options struct {
	Servers   release.Servers
	Selection Selection
	Workers   int       // how many inputs are read at once; 0 for one a processor, up to 8
	NoGraphs  bool      // fill the journal, and leave the graph files as they are
	Log       io.Writer // for progress and damaged records; nil for none
}

// Result describes all that a folder holds after a build, whichever build read it.
type Result struct {
	Inputs  int   `json:"inputs"`
	Skipped int   `json:"skipped"` // inputs of this build that an earlier one had read
	Visits  int64 `json:"visits"`
	Links   int64 `json:"links"`
	Damaged int64 `json:"damaged"`
	// Unresolved counts revisit records of pages whose payload no input holds.
	Unresolved int `json:"unresolved"`
}

// builder is one run of [Build].
type builder struct {
	Options
	*store
	bar *progress.Bar
}

// Build adds the visits in the named inputs to dir, and writes its graphs. An input is
// a WARC or WAT file or its URL, a crawl folder, a folder of these, the id of a Common
// Crawl archive, or a .paths.gz list. What dir already holds is not read again. A file
// that is no WARC, or is not on its server, fails the build once the others are in.
func Build(ctx context.Context, dir folder.Dir, names []string, options Options) (result Result, err error) {
	meter := options.Log
	options.Log = &notices{w: cmp.Or(options.Log, io.Discard)}
	if !progress.IsTerminal(meter) {
		meter = options.Log
	}
	client := *cmp.Or(options.Servers.Client, download.New(nil))
	client.Progress = options.Log
	options.Servers.Client = &client
	inputs, err := findInputs(ctx, dir, names, options)
	if err != nil {
		return result, err
	}
	b := &builder{Options: options}
	if b.store, err = openStore(dir); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	// So little is live that the collector would run every hundred pages. This raises its
	// floor and, being untouched, takes no memory itself.
	defer runtime.KeepAlive(make([]byte, 32<<20))

	unread, size := b.unread(inputs)
	b.bar = progress.Bytes(meter, "Reading", size)
	refusals, err := b.each(ctx, unread, (*worker).read)
	b.bar.Close()
	if err == nil {
		err = b.resolveRevisits(ctx)
	}
	err = errors.Join(err, b.save())
	if err == nil && len(refusals) < len(inputs) {
		err = b.writeOutputs(ctx)
	}
	result = b.result()
	result.Skipped = len(inputs) - len(unread)
	return result, errors.Join(err, errors.Join(refusals...))
}

// unread returns the inputs with something new, and their size, or -1.
func (b *builder) unread(inputs []input) (unread []input, size int64) {
	for _, in := range inputs {
		p := b.placeOf(in)
		if p.Done && (!in.isCrawl || isCopied(in, p)) {
			continue
		}
		unread = append(unread, in)
		size += max(in.size-p.Last.End, 0)
		if in.size < 0 {
			size = -1 << 62
		}
	}
	return unread, max(size, -1)
}

// each gives the inputs to workers. An input that is no good is a refusal and stops nothing.
func (b *builder) each(ctx context.Context, inputs []input, do func(*worker, context.Context, input) error) (refusals []error, err error) {
	queue := make(chan input, len(inputs))
	refused := make(chan error, len(inputs))
	for _, in := range inputs {
		queue <- in
	}
	close(queue)
	group, ctx := errgroup.WithContext(ctx)
	for range min(len(inputs), cmp.Or(b.Workers, min(runtime.GOMAXPROCS(0), defaultWorkers))) {
		group.Go(func() error {
			w := &worker{builder: b}
			for in := range queue {
				err := do(w, ctx, in)
				if errors.Is(err, warcscan.ErrNotWARC) || errors.Is(err, fs.ErrNotExist) && !in.isCrawl {
					refused <- err
				} else if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	close(refused)
	for refusal := range refused {
		refusals = append(refusals, refusal)
	}
	return refusals, err
}

// worker holds the reusable memory with which one goroutine reads inputs.
type worker struct {
	*builder
	converter
}

func (w *worker) read(ctx context.Context, in input) error {
	if in.isCrawl {
		return w.copyCrawl(ctx, in)
	}
	p := w.placeOf(in)
	skip := p.Records
	err := w.scan(ctx, in, func(record warcscan.Record, fault error) error {
		skip--
		if skip >= 0 {
			return nil
		}
		var v *journal.Visit
		if fault == nil {
			v, fault = w.visit(record)
			p.HasBodies = p.HasBodies || v != nil && !in.isPipe && isResponse(record)
		}
		p.Records++
		if fault != nil {
			p.Damaged++
			w.notice("%s: skipped a damaged record at %v", in.name, fault)
		}
		return w.advance(in, &p, v)
	})
	if err != nil {
		return err
	}
	p.Done = true
	return w.advance(in, &p, nil)
}

// scan passes on each record of a file, or the damage that stands in its place.
func (b *builder) scan(ctx context.Context, in input, take func(warcscan.Record, error) error) error {
	file, err := b.Servers.Client.Stream(ctx, in.location)
	if err != nil {
		return err
	}
	defer file.Close()
	for record, err := range warcscan.Records(metered{file, b.bar}) {
		if _, isDamage := errors.AsType[*warcscan.Damage](err); err != nil && !isDamage {
			return fmt.Errorf("%s: %w", in.name, err)
		}
		if err := cmp.Or(take(record, err), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) writeOutputs(ctx context.Context) error {
	if err := b.writeIndex(); err != nil || b.NoGraphs {
		return err
	}
	if _, err := os.Stat(b.dir.Graph()); err == nil && b.state.Exported == b.state.Length {
		return nil
	}
	b.notice("Writing the graphs.")
	if err := graphfile.Export(ctx, b.dir); err != nil {
		return err
	}
	b.state.Exported = b.state.Length
	return b.save()
}

func (b *builder) result() Result {
	r := Result{Inputs: len(b.state.Inputs), Links: b.state.Regained}
	for _, p := range b.state.Inputs {
		r.Visits += p.Visits
		r.Links += p.Links
		r.Damaged += p.Damaged
	}
	for _, offsets := range b.state.Revisits {
		r.Unresolved += len(offsets)
	}
	return r
}

// notice logs a line that may hold text from an input.
func (b *builder) notice(format string, args ...any) {
	fmt.Fprintln(b.Log, listing.Printable(fmt.Sprintf(format, args...)))
}

// notices lets workers share a log. It is no terminal, so their downloads draw no bars over each other.
type notices struct {
	mu sync.Mutex
	w  io.Writer
}

func (n *notices) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.w.Write(p)
}

type metered struct {
	io.Reader
	bar *progress.Bar
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.bar.Add(int64(n))
	return n, err
}
