//go:build linux

package parse

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/parser"
)

// BenchmarkOddPages reads documents of the default body limit, each made of one piece
// that is costly to read. Work that grew with the square of the size would never end.
func BenchmarkOddPages(b *testing.B) {
	size, long := bench.Pick(1<<15, 10<<20, 10<<20), strings.Repeat("é", 1300)
	for _, c := range []struct{ name, head, piece, tail string }{
		{"brackets", "", "<", ""},
		{"entities", "", "&copy&#1;", ""},
		{"comment", "<!--", ">", ""},
		{"attributes", `<a href="&copy" style="(&x" `, "a{n} ", ">"},
		{"decoded-attributes", "", `<a href="&x">`, ""},
		{"scripts", "", "<script><!--</script>", ""},
		{"styles", "<style>", "url(@import ", ""},
		{"srcset", "<img srcset='", "{n},  ", "'>"},
		{"long-base", "<base href=/" + strings.Repeat(strings.Repeat("a", 31)+"/", 250) + ">", "<a href=é{n}>", ""},
		{"deep-paths", "", "<a href=é{n}" + strings.Repeat("/a", 4000) + ">", ""},
		{"long-hosts", "", "<a href=//{n}" + long + ">", ""},
		{"long-queries", "<meta charset=gbk>", "<a href=?{n}" + long + ">", ""},
		{"xml-nesting", "<urlset><url>", "<a>", ""},
		{"xml-faults", "<urlset>", "<", ""},
		{"xml-dates", "<rss><item>", "<date>x</date>", ""},
		{"xml-bases", "<feed xml:base='/" + long + "'>", "<entry><link href='{n}'/></entry>", ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			body := []byte(c.head)
			for n := 0; len(body) < size; n++ {
				body = append(body, strings.Replace(c.piece, "{n}", fmt.Sprint(n), 1)...)
			}
			page := parser.Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: append(body, c.tail...)}
			extract := new(parser.Extractor).Extract
			if strings.HasPrefix(c.name, "xml") {
				extract = new(parser.Extractor).ExtractListing
			}
			start := bench.CPUTime()
			for b.Loop() {
				extract(page)
			}
			b.ReportMetric((bench.CPUTime()-start).Seconds()/float64(b.N), "cpu-s")
		})
	}
}
