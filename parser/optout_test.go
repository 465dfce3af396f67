package parser

import (
	"net/http"
	"strings"
	"testing"
)

func htmlResponse(body string, header ...string) Response {
	r := Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(body)}
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Add(name, value)
	}
	return r
}

func TestAPagesOptOuts(t *testing.T) {
	for _, c := range []struct {
		header, body string
		want         OptOuts
	}{
		{"Server: x", "<p>noai", 0},
		{"TDM-Reservation: 1", "", TDMRep},
		{"TDM-Reservation: 2", "", 0},
		{"TDM-Reservation: 1", `<meta name=tdm-reservation content=0>`, TDMWaived},
		{"TDM-Reservation: 0", `<meta name="TDM-Reservation" content=" 1">`, TDMRep},
		{"TDM-Reservation: 1", `<meta name=tdm-reservation content=maybe>`, TDMRep},
		{"X-Robots-Tag: noindex, NoAI", "", NoAI},
		{"X-Robots-Tag: otherbot: noai", "", 0},
		{"Server: x", `<meta name=robots content="noai, noimageai">`, NoAI | NoImageAI},
		{"Server: x", `<meta name=sidecrawl content=noai>`, NoAI},
		{"Content-Signal: search=yes, ai-train=no", "", ContentSignal},
		{"Content-Signal: ai-input = No", "", ContentSignal},
		{"Content-Signal: search=no, ai-train=yes", "", 0},
		{"Content-Usage: search=y, train-ai=n;why=x", "", ContentUsage},
		{"Content-Usage: tdm=n", "", ContentUsage},
		{"Content-Usage: train-ai=y, search=n", "", 0},
	} {
		e := Extractor{Agent: "sidecrawl"}
		if got := e.Extract(htmlResponse(c.body, c.header)).OptOuts; got != c.want {
			t.Errorf("%s, %s: got %06b, want %06b", c.header, c.body, got, c.want)
		}
	}
	if NoImageAI.ReserveText() || TDMWaived.ReserveText() || !NoAI.ReserveText() {
		t.Error("only what covers text reserves it")
	}
}

func TestASitesOptOuts(t *testing.T) {
	const tdmrep = "\uFEFF" + `[{"location": "/a/free/", "tdm-reservation": 0}, 7, {"location": "/a/*.pdf$", "tdm-reservation": 1},
		{"location": "/a/b/", "tdm-reservation": "1"}, {"location": "/a/b/longer", "tdm-reservation": 0}]`
	for _, c := range []struct{ robots, tdmrep, path, want string }{
		{"User-Agent: *\nContent-Signal: search=yes,ai-train=no\nAllow: /\n\nUser-agent: CCBot\nDisallow: /", "", "/x", "content-signal"},
		{"# Content-Signal: ai-train=no\nUser-agent: *\nAllow: /", "", "/x", ""},
		{"Content-Signal: ai-train=no\nUser-agent: other\nDisallow: /", "", "/x", "content-signal"},
		{"User-agent: other\nContent-Signal: ai-train=no\n\nUser-agent: *\nAllow: /", "", "/x", ""},
		{"User-agent: *\nUser-agent: other\nContent-Usage: train-ai=n", "", "/x", "content-usage"},
		{"User-agent: *\nContent-Usage: train-ai=n\nUser-agent: sidecrawl\nContent-Usage: train-ai=y", "", "/x", ""},
		{"User-agent: *\nContent-Usage: train-ai=n\nUser-agent: sidecrawl\nAllow: /", "", "/x", "content-usage"},
		{"User-agent: *\nContent-Usage: /ok/ train-ai=y\nContent-Usage: train-ai=n", "", "/ok/x", ""},
		{"User-agent: *\nContent-Usage: /ok/ train-ai=y\nContent-Usage: train-ai=n", "", "/x", "content-usage"},
		{"User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: train-ai=y", "", "/x", "content-usage"},
		{"User-agent: *\nContent-Signal: /blog/\tai-train=no", "", "/blog/1", "content-signal"},
		{"User-agent: *\nContent-Signal: /blog/ ai-train=no", "", "/shop", ""},
		{"", tdmrep, "/a/x.pdf", "tdmrep"},
		{"", tdmrep, "/a/free/x.pdf", ""},
		{"", tdmrep, "/a/x.pdf.html", ""},
		{"", tdmrep, "/a/b/longer", "tdmrep"},
		{"", "<html>not found", "/", ""},
	} {
		site := ParseSiteOptOuts([]byte(c.robots), []byte(c.tdmrep), "sidecrawl")
		if got := site.Check(URL("https://a.example" + c.path)).String(); got != c.want {
			t.Errorf("%q at %s: got %q, want %q", c.robots, c.path, got, c.want)
		}
	}
}

func TestScriptShells(t *testing.T) {
	const script = `<script src=/main.js></script>`
	for body, want := range map[string]bool{
		`<title>Shop</title><body><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>` + script: true,
		`<app-root>Loading…</app-root>` + script:                         true,
		`<div id="__nuxt"><img src=spinner.gif></div>` + script:          true,
		`<title>Map</title><div class=map></div><script>draw()</script>`: true,
		`<div id=root></div>`: false,
		`<div id=root></div><script type="application/ld+json">{}</script>`:                false,
		`<h1>Closed for the holidays</h1>` + script:                                        false,
		`<img src=photo.jpg>` + script:                                                     false,
		`<meta http-equiv=refresh content="0; url=/next">` + script:                        false,
		`<div id=app>` + strings.Repeat("Rendered on the server. ", 8) + `</div>` + script: false,
	} {
		r := htmlResponse(body)
		page := new(Extractor).Extract(r)
		if got := IsScriptShell(r, &page); got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
