package backlinks

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Layout is one of the line formats of GlobalLinks. It can be a command-line flag.
type Layout string

// The layouts.
const (
	LinkLines    Layout = "links"   // 14 fields, a line for each link
	CompactLines Layout = "compact" // 16 fields, a line for each target URL and source host
	PageLines    Layout = "pages"   // 10 fields, a line for each page
)

func (l *Layout) String() string { return string(*l) }

// Type names the flag's kind of value in help.
func (*Layout) Type() string { return "layout" }

// Set accepts the name of a layout.
func (l *Layout) Set(name string) error {
	*l = Layout(strings.ToLower(name))
	if !slices.Contains([]Layout{LinkLines, CompactLines, PageLines}, *l) {
		return errors.New("use links, compact or pages")
	}
	return nil
}

// Export writes the links to t, or the pages that they stand on, as GlobalLinks does.
// Unless f says otherwise these are anchors between sites, as there. With the zero
// target the pages are all that were fetched.
func (x *Index) Export(ctx context.Context, w io.Writer, layout Layout, t Target, f Filter) (err error) {
	if len(f.Kinds) == 0 {
		f.Kinds = []parser.Kind{parser.Anchor}
	}
	rows := func(yield func(Row, error) bool) {
		for row, err := range x.Links(ctx, t, f) {
			if (err != nil || f.Internal || !sameSite(row.Source, row.Target)) && !yield(row, err) {
				return
			}
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	switch {
	case layout == LinkLines:
		err = writeLinks(out, rows)
	case layout == CompactLines:
		err = writeCompact(out, rows)
	case t.Level == "":
		err = x.writePages(ctx, out, x.pages(nil))
	default:
		err = x.writeSources(ctx, out, rows)
	}
	return cmp.Or(err, out.Flush())
}

func sameSite(a, b parser.URL) bool {
	return a.Host() == b.Host() || parser.Site(a.Host()) == parser.Site(b.Host())
}

func writeLinks(w io.Writer, rows iter.Seq2[Row, error]) error {
	for row, err := range rows {
		if err == nil {
			_, err = fmt.Fprintf(w, "%s|%s|%s\n", linkFields(row), row.LastSeen.Format(time.DateOnly), row.IP)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeCompact lets a host's first link stand for the others, unless it is nofollow
// and another is not.
func writeCompact(w io.Writer, rows iter.Seq2[Row, error]) error {
	var (
		best     Row
		from, to time.Time
		count    int
	)
	flush := func() (err error) {
		if count > 0 {
			_, err = fmt.Fprintf(w, "%s|%s|%s|%s|%d\n", linkFields(best), from.Format(time.DateOnly), to.Format(time.DateOnly), best.IP, count)
		}
		return err
	}
	for row, err := range rows {
		if err == nil && (row.Target != best.Target || row.Source.Host() != best.Source.Host()) {
			err = flush()
			best = row
			from = row.FirstSeen
			to = row.LastSeen
			count = 0
		}
		if err != nil {
			return err
		}
		count++
		if best.Nofollow && !row.Nofollow {
			best = row
		}
		if row.FirstSeen.Before(from) {
			from = row.FirstSeen
		}
		if row.LastSeen.After(to) {
			to = row.LastSeen
		}
	}
	return flush()
}

func (x *Index) writeSources(ctx context.Context, w io.Writer, rows iter.Seq2[Row, error]) error {
	sources := extsort.New("", sortMemory)
	defer sources.Close()
	for row, err := range rows {
		if err != nil {
			return err
		}
		sources.Add(appendKey(nil, row.Source))
	}
	err := x.writePages(ctx, w, func(yield func(page) bool) {
		last := ""
		for key := range sources.All() {
			if string(key) != last && !yield(x.page(key)) {
				return
			}
			last = string(key)
		}
	})
	return cmp.Or(err, sources.Err())
}

func (x *Index) writePages(ctx context.Context, w io.Writer, pages iter.Seq[page]) error {
	for p := range pages {
		e, err := x.journal.At(p.stamp.offset())
		if err := cmp.Or(ctx.Err(), x.err(), err); err != nil {
			return err
		}
		v := e.Visit
		if v == nil || v.Purpose != journal.Page || v.Status/100 != 2 {
			continue
		}
		var external, internal int
		for _, link := range v.Links {
			if link.Kind == parser.Anchor && sameSite(v.URL, link.URL) {
				internal++
			} else if link.Kind == parser.Anchor {
				external++
			}
		}
		_, err = fmt.Fprintf(w, "%s|%s|%s|%s|%s|%d|%d|%d\n", urlField(v.URL.Host()), pathFields(v.URL), textField(v.Title),
			p.ip(), p.seen.Format(time.DateOnly), internal, external, bit(v.Noindex))
		if err != nil {
			return err
		}
	}
	return x.err()
}

// linkFields returns the twelve fields that both layouts of links start with.
func linkFields(row Row) string {
	host := row.Target.Host()
	domain := parser.Site(host)
	subdomain := strings.TrimSuffix(strings.TrimSuffix(host, domain), ".")
	return fmt.Sprintf("%s|%s|%s|%s|%s|%s|%d|%d", urlField(domain), urlField(subdomain), pathFields(row.Target),
		urlField(row.Source.Host()), pathFields(row.Source), textField(row.Text), bit(row.Nofollow), bit(row.Noindex))
}

// pathFields returns path, query and scheme.
func pathFields(u parser.URL) string {
	scheme := "0"
	if u.IsSecure() {
		scheme = "2"
	} else if u.IsWeb() {
		scheme = "1"
	}
	return urlField(u.Path()) + "|" + urlField(u.Query()) + "|" + scheme
}

// The layouts have no quoting, so a field must not hold the separator.
func urlField(part string) string { return strings.ReplaceAll(part, "|", "%7C") }

func textField(text string) string { return listing.Printable(strings.ReplaceAll(text, "|", " ")) }
