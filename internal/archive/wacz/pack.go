package wacz

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// Options describe a package.
type Options struct {
	Title       string
	Description string
	Log         io.Writer // for progress; may be nil
}

// Summary says what was packed.
type Summary struct {
	Path      string `json:"path"`
	Files     int    `json:"files"`
	WARCBytes int64  `json:"warc_bytes"`
	Captures  int64  `json:"captures"`
	Revisits  int64  `json:"revisits"`
	Pages     int64  `json:"pages"`
}

type packer struct {
	Summary
	out       *container
	index     *extsort.Sorter
	pages     *pages
	originals *archive.Originals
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

// addFile packs a sealed file whole, and an open one up to its last whole visit.
func (p *packer) addFile(ctx context.Context, dir folder.Dir, name string) error {
	f, err := archive.Open(dir.WARC(), name)
	if err != nil {
		return err
	}
	defer f.Close()
	var length int64
	for x, err := range f.Exchanges(0, f.Size) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		length = x.End
		if x.Response != nil {
			if err := p.addCapture(f.Name, x); err != nil {
				return fmt.Errorf("%s at offset %d: %w", name, x.Response.Offset, err)
			}
		}
	}
	if !f.IsOpen {
		length = f.Size
	}
	if length == 0 {
		return nil
	}
	p.Files, p.WARCBytes = p.Files+1, p.WARCBytes+length
	return p.out.add("archive/"+f.Name, zip.Store, func(w io.Writer) error {
		_, err := io.CopyN(w, f.Section(0, length), length)
		return err
	})
}

func (p *packer) addCapture(name string, x *archive.Exchange) error {
	a, err := x.Response.Answer(name)
	if err != nil {
		return err
	}
	p.originals.Add(x.Response)
	p.Captures++
	if a.IsRevisit() {
		p.Revisits++
	}
	// wabac.js would replay a 304 as one, with no body. Unlisted, it finds the capture that the 304 stands for.
	if a.Status != http.StatusNotModified {
		p.index.Add(a.Line(key(a.URL), a.Date))
	}
	if p.pages.add(a, x.Outcome) {
		p.Pages++
	}
	return nil
}
