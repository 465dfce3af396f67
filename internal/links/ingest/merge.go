package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// isCopied reports whether a crawl folder's journal is as it was when p was reached.
func isCopied(in input, p place) bool {
	source, err := journal.Open(folder.Dir(in.location).Journal())
	if err != nil {
		return false
	}
	defer source.Close()
	return source.Size() == p.Last.End && source.Holds(p.Last)
}

// copyCrawl appends the visits that a crawl folder has gained, and links its WARC
// files into ours, so that the two folders' records are found in the same way.
func (b *builder) copyCrawl(ctx context.Context, in input) error {
	source, err := journal.Open(folder.Dir(in.location).Journal())
	if err != nil {
		return err
	}
	defer source.Close()
	p, names := b.placeOf(in), map[string]string{"": ""}
	p.Done = false
	if !source.Holds(p.Last) { // it is another crawl by now
		p.Last = journal.Mark{}
	}
	for e, err := range source.From(p.Last.End) {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			p.Last, err = source.MarkAt(e.Offset)
		}
		if v := e.Visit; err == nil && v != nil {
			if _, known := names[v.Stored.File]; !known {
				names[v.Stored.File], err = b.linkWARC(in, v.Stored.File)
			}
			v.Stored.File, p.HasArchive = names[v.Stored.File], p.HasArchive || v.Stored.File != ""
			if v.Original != nil {
				v.Original.Entry = -1 // it is an offset in the other journal
			}
		}
		if err == nil {
			err = b.advance(in, &p, e.Visit)
		}
		if err != nil {
			return err
		}
		b.bar.Add(e.End - e.Offset)
	}
	p.Done = true
	return b.advance(in, &p, nil)
}

// linkWARC gives a crawl's WARC file a name in our folder: its own, unless another
// file has that. The link is hard where it can be, and so outlives the crawl's folder.
func (b *builder) linkWARC(in input, name string) (string, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return "", fmt.Errorf("%s: its journal names %q as a WARC file", in.name, name)
	}
	sealed := filepath.Join(folder.Dir(in.location).WARC(), name)
	path := sealed + archive.OpenSuffix
	source, err := os.Stat(path)
	if err != nil {
		path = sealed
		source, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		b.notice("%s has been moved away; the index names it all the same.", sealed)
		return name, nil
	}
	if err = cmp.Or(err, os.MkdirAll(b.dir.WARC(), 0o777)); err != nil {
		return "", err
	}
	for number, ours := 2, name; ; number, ours = number+1, fmt.Sprintf("%d-%s", number, name) {
		link := filepath.Join(b.dir.WARC(), ours)
		err = os.Link(canonical(path), link)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			err = os.Symlink(sealed, link)
		}
		if !errors.Is(err, fs.ErrExist) {
			return ours, err
		}
		existing, _ := os.Stat(link)
		if target, _ := os.Readlink(link); target == sealed || os.SameFile(existing, source) {
			return ours, nil
		}
	}
}

// writeIndex writes one index of the WARC files of all the crawl folders that were merged.
func (b *builder) writeIndex() (err error) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(b.state.Inputs)), func(p place) bool { return p.HasArchive }) {
		return nil
	}
	index := archive.NewIndex(b.dir.State())
	defer func() { err = errors.Join(err, index.Close()) }()
	for e, err := range b.journal.From(0) {
		if err != nil {
			return err
		}
		index.AddVisit(e.Visit)
	}
	return atomicfile.Write(b.dir.Index(), func(w io.Writer) error {
		_, err := index.WriteTo(&distinctLines{w: w})
		return err
	})
}

// distinctLines drops a write that repeats the last, as when two inputs hold one visit.
type distinctLines struct {
	w    io.Writer
	last []byte
}

func (d *distinctLines) Write(line []byte) (int, error) {
	if bytes.Equal(line, d.last) {
		return len(line), nil
	}
	d.last = append(d.last[:0], line...)
	return d.w.Write(line)
}
