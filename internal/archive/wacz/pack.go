package wacz

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Options describe a package.
type Options struct {
	Title       string
	Description string
	Log         io.Writer // for progress; may be nil
	// IsBlocked reports whether the visits to a URL at an address are to be left out. It may be nil.
	IsBlocked func(parser.URL, netip.Addr) bool
}

// Summary says what was packed.
type Summary struct {
	Path      string `json:"path"`
	Files     int    `json:"files"`
	WARCBytes int64  `json:"warc_bytes"`
	Captures  int64  `json:"captures"`
	Revisits  int64  `json:"revisits"`
	Pages     int64  `json:"pages"`

	Blocked      int64 `json:"blocked"` // visits left out
	BlockedBytes int64 `json:"blocked_bytes"`
}

type packer struct {
	Summary
	out       *container
	index     *extsort.Sorter
	pages     *pages
	originals *archive.Originals
	sieve     sieve
}

// Pack writes the package at path, or fails and leaves what was there.
func Pack(ctx context.Context, dir folder.Dir, path string, options Options) (summary Summary, err error) {
	if err := archive.CheckFolder(dir); err != nil {
		return summary, err
	}
	names, err := archive.Files(dir.WARC())
	if err != nil {
		return summary, err
	}
	p := &packer{Summary: Summary{Path: path}, index: extsort.New("", 64<<20), pages: newPages(), originals: archive.NewOriginals()}
	p.sieve = sieve{dir: dir, isBlocked: options.IsBlocked, omitted: map[string]place{}, mender: archive.NewMender()}
	defer func() { err = errors.Join(err, p.index.Close(), p.pages.close(), p.originals.Close()) }()
	bar := progress.Count(options.Log, "Packing WARC files", int64(len(names)))
	defer bar.Close()

	err = atomicfile.Write(path, func(w io.Writer) error {
		p.out = &container{zip: zip.NewWriter(w), created: time.Now().UTC().Truncate(time.Second)}
		for _, name := range names {
			if err := p.addFile(ctx, dir, name); err != nil {
				return err
			}
			bar.Add(1)
		}
		if p.Captures == 0 && p.Blocked > 0 {
			return fmt.Errorf("a block covers every capture in %s", dir.WARC())
		}
		if p.Captures == 0 {
			return fmt.Errorf("%s holds no capture to pack", dir.WARC())
		}
		for missing := range p.originals.Missing() {
			return fmt.Errorf("%w; put back the files that were moved from %s", missing, dir.WARC())
		}
		return errors.Join(writeIndex(p.out, p.index), p.pages.write(p.out), p.out.close(options))
	})
	return p.Summary, err
}

// addFile packs a sealed file to its end, and an open one up to its last whole visit.
func (p *packer) addFile(ctx context.Context, dir folder.Dir, name string) error {
	f, err := archive.Open(dir.WARC(), name)
	if err != nil {
		return err
	}
	defer f.Close()
	if isEmpty(f) {
		return nil
	}
	p.Files++
	return p.out.add("archive/"+f.Name, zip.Store, func(w io.Writer) error {
		out := &splicer{from: f, to: w}
		var end int64
		for x, err := range f.Exchanges(0, f.Size) {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
			end = x.End
			if err := p.addVisit(out, x); err != nil {
				return fmt.Errorf("%s at offset %d: %w", name, x.First().Offset, err)
			}
		}
		if !f.IsOpen {
			end = f.Size
		}
		p.WARCBytes += end + out.shift
		return out.copyUpTo(end)
	})
}

func isEmpty(f *archive.File) bool {
	for range f.Exchanges(0, f.Size) {
		return false
	}
	return f.IsOpen || f.Size == 0
}

func (p *packer) addVisit(out *splicer, x *archive.Exchange) error {
	if p.sieve.omits(out.from.Name, x) {
		return p.leaveOut(out, x)
	}
	if x.Response == nil {
		return nil
	}
	capture := *x.Response
	offsetInCopy := capture.Offset + out.shift
	if p.sieve.lacksOriginal(x.Response) {
		mended, member, err := p.sieve.mend(x.Response)
		if err != nil {
			return err
		}
		if mended == nil {
			return p.leaveOut(out, x)
		}
		if err := out.replace(capture.Offset, capture.Offset+capture.Length, member); err != nil {
			return err
		}
		capture = *mended
	}
	capture.Offset = offsetInCopy
	return p.addCapture(out.from.Name, &capture, x.Outcome)
}

func (p *packer) leaveOut(out *splicer, x *archive.Exchange) error {
	p.Blocked++
	p.BlockedBytes += x.End - x.First().Offset
	return out.replace(x.First().Offset, x.End, nil)
}

func (p *packer) addCapture(name string, capture *archive.Record, outcome *gowarc.WarcFields) error {
	a, err := capture.Answer(name)
	if err != nil {
		return err
	}
	p.originals.Add(capture)
	p.Captures++
	if a.IsRevisit() {
		p.Revisits++
	}
	if a.Replays() {
		p.index.Add(a.Line(key(a.URL), a.Date))
	}
	if p.pages.add(a, outcome) {
		p.Pages++
	}
	return nil
}
