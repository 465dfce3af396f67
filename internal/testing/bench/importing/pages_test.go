//go:build linux

package importing

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

const (
	linksPerPage = 100
	domains      = 200_000
)

// web makes pages as Common Crawl's WAT files describe them: in no order of host, each
// with the records of its request and its metadata.
type web struct {
	*rand.Rand
	words []string
}

func newWeb() web {
	w := web{Rand: rand.New(rand.NewPCG(1, 2))}
	for range 5000 {
		word := make([]byte, 3+w.IntN(7))
		for i := range word {
			word[i] = byte('a' + w.IntN(26))
		}
		w.words = append(w.words, string(word))
	}
	return w
}

// zipf returns a number below n, of which k has a chance in proportion to 1/(k+1).
func (w web) zipf(n int) int { return int(math.Pow(float64(n), w.Float64())) - 1 }

func (w web) word() string { return w.words[w.zipf(len(w.words))] }

func domain(n int) string {
	return fmt.Sprintf("site%d.%s", n, []string{"com", "org", "de", "co.uk"}[n%4])
}

func (w web) path() string { return "/" + w.word() + "/" + w.word() + "-" + w.word() }

// link returns a link's JSON. A fifth lead to other domains, and a tenth are of forms
// that only the full URL parser reads.
func (w web) link(host string) string {
	url := w.path()
	switch n := w.IntN(100); {
	case n < 2:
		url = "https://www." + domain(w.zipf(domains)) + "/"
	case n < 15:
		url = "https://www." + domain(w.zipf(domains)) + url
	case n < 20:
		url = "//cdn." + domain(w.zipf(domains)) + url
	case n < 25:
		url += "/é" + w.word()
	case n < 35:
		url += fmt.Sprintf("?id=%d&%s=1", w.IntN(1e5), w.word())
	case n < 65:
		url = "https://" + host + url
	}
	if w.IntN(8) == 0 {
		return fmt.Sprintf(`{"path":"IMG@/src","url":"%s.jpg","alt":"%s"}`, url, w.word())
	}
	return fmt.Sprintf(`{"path":"A@/href","url":"%s","text":"%s %s"}`, url, w.word(), w.word())
}

func (w web) page(number int) []string {
	host, links := "www."+domain(w.IntN(domains)), make([]string, linksPerPage)
	for i := range links {
		links[i] = w.link(host)
	}
	uri := fmt.Sprintf("https://%s%s/%d", host, w.path(), number)
	fields := func(count int) string {
		var all []string
		for i := range count {
			all = append(all, fmt.Sprintf(`"X-Field-%d":"%s %s %x"`, i, w.word(), w.word(), w.Uint32()))
		}
		return strings.Join(all, ",")
	}
	other := func(kind string) string {
		return warctest.Record("metadata", uri, fmt.Sprintf(`{"Envelope":{"Payload-Metadata":{%s},"WARC-Header-Metadata":{"WARC-Type":%q,"WARC-Target-URI":%q}}}`,
			fields(32), kind, uri), "Content-Type: application/json")
	}
	html := fmt.Sprintf(`{"Head":{"Title":"%s %s","Metas":[{"name":"viewport","content":"width=device-width"},{"name":"robots","content":"index"}]},"Links":[%s]}`,
		w.word(), w.word(), strings.Join(links, ","))
	return []string{other("request"), warctest.WAT(uri, 200, `{"Content-Type":"text/html; charset=utf-8",`+fields(15)+"}", html), other("metadata")}
}

// writeWATs spreads pages over four files, and returns their folder.
func writeWATs(b *testing.B, pages int) string {
	const files = 4
	dir, w, member := b.TempDir(), newWeb(), gzip.NewWriter(nil)
	for i := range files {
		file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%d.warc.wat.gz", i)))
		if err != nil {
			b.Fatal(err)
		}
		out := bufio.NewWriter(file)
		for number := i; number < pages; number += files {
			for _, record := range w.page(number) {
				member.Reset(out)
				_, _ = member.Write([]byte(record)) // Flush reports errors
				_ = member.Close()
			}
		}
		if err := errors.Join(out.Flush(), file.Close()); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}
