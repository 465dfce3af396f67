package urlindex_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestKeysAreCommonCrawls(t *testing.T) {
	const site, id = "https://example.org", "0123456789abcdef0123456789abcdef"
	keyOf := urlindex.Keys()
	for raw, want := range map[string]urlindex.Key{
		"https://WWW.Example.org":                "org,example)/",
		"http://www2.example.org:80/A/b/#top":    "org,example)/a/b",
		"https://www.www3.example.org:8443/":     "org,example:8443)/",
		"http://www.com/":                        "com)/",
		"http://192.0.2.7/x?":                    "7,2,0,192)/x",
		site + "/a//../b":                        "org,example)/a/b",
		site + "/a/?B=2&a-b=1&a=3&a":             "org,example)/a?a&a=3&a-b=1&b=2",
		site + "/?sid=" + id + "&a=1":            "org,example)/?a=1",
		site + "/?a=1&PHPSESSID=" + id:           "org,example)/?&a=1",
		site + "/?sid=" + id + "&sid=" + id:      "org,example)/?&sid=" + id,
		site + "/a;jsessionid=" + id:             "org,example)/a;jsessionid=" + id,
		site + "/%7Ea%2Fb/%2541%20%C3%89":        "org,example)/~a/b/a%20%c3%89",
		site + "/%7F":                            "org,example)/\x7f",
		site + "/?q=b%26a+c":                     "org,example)/?a+c&q=b",
		site + "/?CFID=1&CFTOKEN=2&jsessionid=x": "org,example)/?jsessionid=x",
	} {
		if got := keyOf(testkit.Must(parser.ParseURL(raw))); got != want {
			t.Errorf("%s: got %s, want %s", raw, got, want)
		}
	}
}

func TestRealLines(t *testing.T) {
	path := testkit.Shared(t, "cc/index/CC-MAIN-2024-30-cdx-00187-excerpt.gz")
	m, lines, keyOf := mirrortest.New(t), mirrortest.Lines(t, path), urlindex.Keys()
	var urls []parser.URL
	isPage := map[urlindex.Key]bool{}
	for _, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		var fields struct{ URL, Status string }
		if err := json.Unmarshal([]byte(parts[2]), &fields); err != nil {
			t.Fatal(err)
		}
		u := testkit.Must(parser.ParseURL(fields.URL))
		if keyOf(u) != urlindex.Key(parts[0]) {
			t.Errorf("%s: got %s, want %s", u, keyOf(u), parts[0])
		}
		urls = append(urls, u)
		isPage[keyOf(u)] = isPage[keyOf(u)] || fields.Status == "200" || fields.Status == "304"
	}
	block := mirrortest.Gzip(lines...)
	m.Put("cdx-00187.gz", block)
	m.Put("cluster.idx", summaryOf(lines[0], "cdx-00187.gz", len(block)))
	for _, spec := range []string{path, m.Dir} {
		held := 0
		for i, holder := range holders(t, serversOf(m), []string{spec}, urls...) {
			if (holder != "") != isPage[keyOf(urls[i])] {
				t.Errorf("%s: %s is held by %q", spec, urls[i], holder)
			}
			held += min(len(holder), 1)
		}
		if held == 0 || held == len(urls) {
			t.Errorf("%s holds %d of %d", spec, held, len(urls))
		}
	}
}
