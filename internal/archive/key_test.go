package archive

import (
	"os"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// The keys are worked out from the default rules of the surt package, which pywb calls.
func TestKeysArePywbs(t *testing.T) {
	const id32, id24 = "0123456789abcdefABCDEF0123456789", "0123456789abcdefghijklmn"
	for raw, want := range map[string]string{
		"http://example.org":                                  "org,example)/",
		"https://www.example.org:443/":                        "org,example)/",
		"https://www12.Example.org./News/":                    "org,example)/news",
		"https://www.www.example.org/":                        "org,example,www)/",
		"https://wwwx.example.org/":                           "org,example,wwwx)/",
		"http://example.org:8080/a":                           "org,example:8080)/a",
		"https://example.org.:80/a":                           "org,example:80)/a",
		"http://192.0.2.7/":                                   "7,2,0,192)/",
		"http://[2001:db8::1]:81/a":                           "2001:db8::1:81)/a",
		"http://bücher.example/é":                             "example,xn--bcher-kva)/%c3%a9",
		"http://example.org//a//b//?c//d":                     "org,example)/a/b?c//d",
		"http://example.org/a/b%2F..%2Fc":                     "org,example)/a/c",
		"http://example.org/%7Eann/%2541%20%23%zz":            "org,example)/~ann/a%20%23%25zz",
		"http://example.org/a?":                               "org,example)/a",
		"http://example.org/?B=2&a-b=1&a=3&a":                 "org,example)/?a&a=3&a-b=1&b=2",
		"http://example.org/?q=x%26b%3D1":                     "org,example)/?b=1&q=x",
		"http://example.org/?PHPSESSID=" + id32:               "org,example)/",
		"http://example.org/?jsessionid=" + id32 + "&a=1":     "org,example)/?a=1",
		"http://example.org/?a=1&sid=" + id32:                 "org,example)/?&a=1",
		"http://example.org/?sid=short":                       "org,example)/?sid=short",
		"http://example.org/?CFID=1&CFTOKEN=2&a=1":            "org,example)/?a=1",
		"http://example.org/app/(S(" + id24 + "))/Page.aspx":  "org,example)/app/page.aspx",
		"http://example.org/(" + id24 + ")/dir/page.aspx?a=1": "org,example)/dir/page.aspx?a=1",
		"http://example.org/(" + id24 + ")/page.html":         "org,example)/(" + id24 + ")/page.html",
	} {
		u, err := parser.ParseURL(raw)
		if got := Key(u); err != nil || got != want {
			t.Errorf("%s: got %s (%v), want %s", raw, got, err, want)
		}
	}
}

func TestKeyOfACommonCrawlIndexRow(t *testing.T) {
	text, err := os.ReadFile(testkit.Shared(t, "cc/cc-index-row-whirlwind.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	row := map[string]string{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "\t")
		row[name] = value
	}
	if got := Key(parser.URL(row["url"])); got != row["url_surtkey"] {
		t.Errorf("got %s, want %s", got, row["url_surtkey"])
	}
}
