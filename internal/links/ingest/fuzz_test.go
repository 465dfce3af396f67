package ingest

import (
	"errors"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

// FuzzVisit wraps a block in a sound record of each kind, so that every input reaches the converter.
func FuzzVisit(f *testing.F) {
	const uri = "https://a.example/b/"
	_, wat, _ := strings.Cut(warctest.WAT(uri, 200, `{"Link":["</a>; rel=next"],"Content-Type":"text/html"}`,
		`{"Head":{"Title":"t","Base":"/c/","Metas":[{"http-equiv":"refresh","content":"0;url=d"}]},"Links":[{"path":"A@/href","url":"e","text":"f"},{"path":"STYLE/#text","href":"g"}]}`), "\r\n\r\n")
	f.Add(uri, wat)
	f.Add(uri, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\na\r\n<a href=c>\r\n0\r\n\r\n")
	f.Add("<http://a.example/robots.txt>", "HTTP/1.0 200\n\nSitemap: /map.xml")
	var c converter
	f.Fuzz(func(t *testing.T, uri, block string) {
		var file strings.Builder
		for _, kind := range []string{"response", "revisit", "resource", "metadata"} {
			file.WriteString(warctest.Record(kind, uri, block, "Content-Type: application/json"))
		}
		for record, err := range warcscan.Records(strings.NewReader(file.String())) {
			if err != nil {
				continue
			}
			v, err := c.visit(record)
			if _, isDamage := errors.AsType[*warcscan.Damage](err); err != nil && !isDamage {
				t.Errorf("%v would end the import", err)
			}
			if v == nil {
				continue
			}
			for _, link := range v.Links {
				if link.URL.Host() == "" || strings.ContainsFunc(string(link.URL), func(c rune) bool { return c <= ' ' || c > '~' }) {
					t.Errorf("%s links to %q", v.URL, link.URL)
				}
			}
		}
	})
}
