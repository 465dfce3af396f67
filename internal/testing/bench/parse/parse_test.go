//go:build linux

package parse

import (
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/base/deflate"

	"golang.org/x/net/html"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func manuals(b *testing.B) (pages []parser.Response, size int) {
	every, seen := bench.Pick(50, 1, 1), 0
	for _, manual := range [][2]string{
		{"/usr/share/doc/python3.11/html", "python3.11-doc"},
		{"/usr/share/doc/postgresql-doc-15/html", "postgresql-doc-15"},
		{"/usr/share/doc/sqlite3", "sqlite3-doc"},
	} {
		files := os.DirFS(testkit.Need(b, manual[0], manual[1]))
		err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			seen++
			if seen%every != 0 {
				return nil
			}
			body, err := fs.ReadFile(files, path)
			size += len(body)
			pages = append(pages, parser.Response{
				URL: parser.URL("https://docs.example/" + path), Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: body,
			})
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	return pages, size
}

// BenchmarkExtract sets Extract beside two yardsticks: compressing the same pages,
// which a crawl also must do, and merely tokenizing them with x/net/html.
func BenchmarkExtract(b *testing.B) {
	pages, size := manuals(b)
	var extractor parser.Extractor
	var packer deflate.Writer
	var packed bytes.Buffer
	for _, c := range []struct {
		name string
		read func(parser.Response)
	}{
		{"sidecrawl", func(r parser.Response) { extractor.Extract(r) }},
		{"gzip", func(r parser.Response) {
			packed.Reset()
			packer.Reset(&packed)
			_, _ = packer.Write(r.Body)
			_ = packer.Close()
		}},
		{"tokenizer", func(r parser.Response) {
			for z := html.NewTokenizer(bytes.NewReader(r.Body)); z.Err() == nil; {
				z.Next()
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			start := bench.CPUTime()
			for b.Loop() {
				for _, page := range pages {
					c.read(page)
				}
			}
			seconds := (bench.CPUTime() - start).Seconds() / float64(b.N)
			b.ReportMetric(float64(size)/1e6/seconds, "MB/cpu-s")
			b.ReportMetric(float64(len(pages))/seconds, "pages/cpu-s")
		})
	}
}
