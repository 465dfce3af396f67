package parser

import (
	"net/http"
	"testing"
)

func TestCanonical(t *testing.T) {
	const self = "https://site.example/a?print"
	for _, c := range []struct {
		header, body string
		want         URL
	}{
		{body: `<link rel=canonical href=/a>`, want: "https://site.example/a"},
		{body: `<link rel=next href=/a><link rel="Canonical index" href=/a><link rel=canonical href=/b>`, want: "https://site.example/a"},
		{body: `<base href=/docs/><link rel=canonical href=a>`, want: "https://site.example/docs/a"},
		{header: `</h>; rel="canonical"`, body: `<link rel=canonical href=/a>`, want: "https://site.example/h"},
		{body: `<link rel=canonical href="?print">`},
		{body: `<link rel=next href=/a><a rel=canonical href=/b>`},
	} {
		header := http.Header{"Content-Type": {"text/html"}, "Link": {c.header}}
		page := new(Extractor).Extract(Response{URL: self, Status: 200, Header: header, Body: []byte(c.body)})
		if page.Canonical != c.want {
			t.Errorf("%s %s: %q, want %q", c.header, c.body, page.Canonical, c.want)
		}
	}
}
