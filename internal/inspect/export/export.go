package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/ordered"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/inspect/pagetext"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Options say what is exported, and how.
type Options struct {
	Format Format
	Filter crawllog.Filter // without statuses, it passes only 200

	Text            pagetext.Extent // by default all for WET, as Common Crawl has it, and otherwise main
	Languages       []string        // ISO 639-1; all if empty
	IncludeReserved bool

	Log io.Writer // for progress; may be nil
}

// Summary says what was written, and why pages that passed the filter were not.
type Summary struct {
	Path      string           `json:"path"`
	Format    Format           `json:"format"`
	Pages     int64            `json:"pages"`
	Bytes     int64            `json:"bytes"`
	Languages map[string]int64 `json:"languages,omitempty"`

	Blocked       int64            `json:"blocked"`
	Reserved      int64            `json:"reserved"`
	ReservedBy    map[string]int64 `json:"reserved_by,omitempty"` // a page may have several signals
	NotText       int64            `json:"not_text"`
	Empty         int64            `json:"empty"`
	OtherLanguage int64            `json:"other_language"`
}

// ToFile exports to path, or fails and leaves what was there. A name that ends in .gz or .zst is compressed.
func ToFile(ctx context.Context, dir folder.Dir, path string, options Options) (summary Summary, err error) {
	if isOwnFile(dir, path) {
		return summary, fmt.Errorf("%s would lie among the crawl's own files; write it elsewhere", path)
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		summary, err = Write(ctx, dir, w, path, options)
		return err
	})
	return summary, err
}

func isOwnFile(dir folder.Dir, path string) bool {
	parent, _ := filepath.Abs(filepath.Dir(path)) // which fails only without a working folder
	warc, _ := filepath.Abs(dir.WARC())
	state, _ := filepath.Abs(dir.State())
	return parent == warc || parent == state
}

// Write exports to w what a file of that name would hold.
func Write(ctx context.Context, dir folder.Dir, w io.Writer, name string, options Options) (Summary, error) {
	if !options.Filter.HasStatuses() {
		_ = options.Filter.AddStatuses("200") // which is one
	}
	if options.Format == WET {
		options.Text = cmp.Or(options.Text, pagetext.All)
	}
	options.Text = cmp.Or(options.Text, pagetext.Main)
	log, err := crawllog.Open(ctx, dir, crawllog.Options{Filter: options.Filter, WithoutSources: true, Progress: options.Log})
	if err != nil {
		return Summary{}, err
	}
	defer log.Close()
	x := &exporter{Options: options, dir: dir, log: log, bar: progress.Count(options.Log, "Exporting pages", log.Len())}
	x.summary = Summary{Path: name, Format: options.Format, Languages: map[string]int64{}, ReservedBy: map[string]int64{}}
	defer x.bar.Close()
	out, err := x.newOutput(counter{w, &x.summary.Bytes}, name)
	if err != nil {
		return Summary{}, err
	}
	if err := x.run(ctx, out); err != nil {
		return Summary{}, err // out is left unclosed, so that it cannot pass for whole
	}
	err = out.Close()
	return x.summary, err
}

// output is a file of one format.
type output interface {
	// add writes a page. d is nil in a WARC export that needs no text.
	add(p *crawllog.Page, d *Document) error
	Close() error
}

type exporter struct {
	Options
	dir     folder.Dir
	log     *crawllog.Log
	bar     *progress.Bar
	summary Summary
}

func (x *exporter) newOutput(w io.Writer, name string) (output, error) {
	switch x.Format {
	case JSONL:
		return newJSONL(w, compressionOf(name))
	case Parquet:
		return newParquet(w), nil
	case WET:
		return newWET(w, name)
	case WARC:
		return newWARC(w, name, x.dir, x.log)
	}
	return nil, errors.New("no format was chosen")
}

func (x *exporter) run(ctx context.Context, out output) error {
	const ahead = 16 // pages a core, so that the others can go on while one has a long page
	var readers []*reader
	defer func() {
		for _, r := range readers {
			r.files.Close()
		}
	}()
	newReader := func() *reader {
		r := &reader{options: &x.Options, files: files{dir: x.dir, log: x.log}, extractor: parser.Extractor{Agent: x.log.Agent()}}
		readers = append(readers, r)
		return r
	}
	var shown int64
	for r, err := range ordered.Map(x.captures(ctx), ahead, newReader) {
		if err == nil && r.verdict == wanted {
			err = out.add(r.page, r.document)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		x.summary.count(r)
		x.bar.Add(r.page.Position - shown)
		shown = r.page.Position
	}
	return nil
}

// captures yields the stored pages and, for a WARC file, the assets that replay them.
func (x *exporter) captures(ctx context.Context) iter.Seq2[*crawllog.Page, error] {
	return func(yield func(*crawllog.Page, error) bool) {
		for p, err := range x.log.Pages(ctx) {
			if (err != nil || x.takes(p)) && !yield(p, err) {
				return
			}
		}
	}
}

func (x *exporter) takes(p *crawllog.Page) bool {
	if p.WARCFile == "" || p.Truncated == wire.CutByChoice {
		return false
	}
	if p.Visit.Purpose == journal.Asset {
		isLinkedToo := p.Hop != nil
		return x.Format == WARC || isLinkedToo
	}
	return p.Visit.Purpose == journal.Page
}

func (s *Summary) count(r *reading) {
	switch r.verdict {
	case wanted:
		s.Pages++
		if r.document != nil {
			s.Languages[cmp.Or(r.document.Language, "unknown")]++
		}
	case blocked:
		s.Blocked++
	case reserved:
		s.Reserved++
		for signal := range strings.FieldsSeq(r.optOuts.String()) {
			s.ReservedBy[signal]++
		}
	case notText:
		s.NotText++
	case empty:
		s.Empty++
	case otherLanguage:
		s.OtherLanguage++
	}
}

// counter counts what is written through it.
type counter struct {
	w     io.Writer
	bytes *int64
}

func (c counter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	*c.bytes += int64(n)
	return n, err
}
