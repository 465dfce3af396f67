package novelty

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/parser"
)

const shownRows = 25

// output takes the rows of the lists, and keeps some for the report. If no files are wanted it is nil.
type output struct {
	pages io.Writer
	hosts *listing.Writer[HostRow]

	richest  []HostRow    // in new pages, most first
	examples []parser.URL // of new pages, each of another host
}

// writeFiles calls fill, and puts the files in place only if that succeeds.
func (r *run) writeFiles(fill func(*output) error) error {
	if r.Out == "" {
		return fill(nil)
	}
	extension := string(r.Format)
	if r.Format == listing.Table {
		extension = "txt"
	}
	pagesPath := filepath.Join(r.Out, "new-pages.txt")
	hostsPath := filepath.Join(r.Out, "pages-by-host."+extension)
	reportPath := filepath.Join(r.Out, "novelty.html") // not report.html, so that the files can go in a crawl folder
	out := new(output)
	err := atomicfile.Write(pagesPath, func(pages io.Writer) error {
		return atomicfile.Write(hostsPath, func(hosts io.Writer) error {
			out.pages = pages
			out.hosts = listing.NewWriter[HostRow](hosts, r.Format)
			return errors.Join(fill(out), out.hosts.Close())
		})
	})
	if err != nil {
		return err
	}
	r.result.Files = []string{pagesPath, hostsPath}
	err = atomicfile.Write(reportPath, report{&r.result, out.richest, out.examples}.write)
	r.result.Files = append(r.result.Files, reportPath)
	return err
}

func (o *output) addPage(p page) error {
	if o == nil || !p.isNew() {
		return nil
	}
	isOfHost := func(u parser.URL) bool { return u.Host() == p.url.Host() }
	if len(o.examples) < shownRows && !slices.ContainsFunc(o.examples, isOfHost) {
		o.examples = append(o.examples, p.url)
	}
	_, err := fmt.Fprintln(o.pages, p.url)
	return err
}

func (o *output) addHost(row HostRow) error {
	if o == nil {
		return nil
	}
	place, _ := slices.BinarySearchFunc(o.richest, row, func(a, b HostRow) int { return cmp.Or(cmp.Compare(b.New, a.New), -1) })
	if row.New > 0 && place < shownRows {
		o.richest = slices.Insert(o.richest[:min(len(o.richest), shownRows-1)], place, row)
	}
	return o.hosts.Write(row)
}
