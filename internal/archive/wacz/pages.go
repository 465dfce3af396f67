package wacz

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/nlnwa/gowarc/v3"
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	titleWithin = 16 << 10 // how much of a page is searched for its title
	titlesKept  = 100_000  // for revisits, which have no body to search
)

// pages are the entry points that a viewer lists. It loads the seeds at once, and the
// rest only when they are searched.
type pages struct {
	seeds, rest *extsort.Sorter
	titles      *simplelru.LRU[string, string] // by payload digest
	decoder     wire.Decoder
	extractor   parser.Extractor
}

type page struct {
	URL   parser.URL `json:"url"`
	Time  string     `json:"ts"`
	Title string     `json:"title"`
	ID    string     `json:"id"`
}

func newPages() *pages {
	titles, _ := simplelru.NewLRU[string, string](titlesKept, nil) // fails only on a size below one
	return &pages{seeds: extsort.New("", 8<<20), rest: extsort.New("", 32<<20), titles: titles}
}

// add lists a capture if it is a page that a person could open.
func (p *pages) add(a archive.Answer, outcome *gowarc.WarcFields) bool {
	if a.Response.Status != http.StatusOK || outcome.Get("purpose") != "page" {
		return false
	}
	entry := page{URL: a.URL, Time: a.Date.UTC().Format("2006-01-02T15:04:05.000Z"), Title: cmp.Or(p.title(a), string(a.URL))}
	entry.ID = fmt.Sprintf("%x", xxh3.HashString128(entry.Time+string(a.URL)).Bytes())
	line, _ := json.Marshal(entry) // strings always encode
	list := p.rest
	if outcome.Get("hop") == "0" {
		list = p.seeds
	}
	list.Add(append(line, '\n'))
	return true
}

func (p *pages) title(a archive.Answer) string {
	title, ok := p.titles.Get(a.Digest)
	if !ok && !a.IsRevisit() {
		head, _ := p.decoder.Decode(a.Response, titleWithin) // whatever could be decoded will do
		title = p.extractor.Extract(parser.Response{URL: a.URL, Status: a.Status, Header: a.Response.Header, Body: head[:min(len(head), titleWithin)]}).Title
		p.titles.Add(strings.Clone(a.Digest), strings.Clone(title))
	}
	return title
}

func (p *pages) write(out *container) error {
	list := func(name, id, title string, lines *extsort.Sorter) error {
		return out.add(name, zip.Deflate, func(w io.Writer) error {
			_, err := fmt.Fprintf(w, `{"format":"json-pages-1.0","id":%q,"title":%q}`+"\n", id, title)
			for line := range lines.All() {
				if err == nil {
					_, err = w.Write(line)
				}
			}
			return errors.Join(err, lines.Err())
		})
	}
	return errors.Join(list("pages/pages.jsonl", "pages", "Seed pages", p.seeds), list("pages/extraPages.jsonl", "extra-pages", "Other pages", p.rest))
}

func (p *pages) close() error { return errors.Join(p.seeds.Close(), p.rest.Close()) }
