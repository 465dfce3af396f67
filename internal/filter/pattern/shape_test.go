package pattern

import (
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

const origin = "https://site.example"

func TestOf(t *testing.T) {
	for target, want := range map[string]string{
		"/":                      "/",
		"/about":                 "/*",
		"/post/hello/feed/":      "/post/hello/*/ **/feed/ /post/hello/** /post/** /*/*/*/",
		"/2031/03/index.html":    "/*/*/*",
		"/events?y=2031":         "/events?y *?y /events?*",
		"/git?p=x.git;a=log;h=1": "/git?a=log&h&p /git?a&h&p=x.git /git?a&h&p *?a=log&h&p *?a&h&p=x.git *?a&h&p /git?*",
		"/cal/2031/may?view=day": "/cal/*/may?view=day /cal/*/may?view *?view=day *?view /cal/*/**?view /cal/**?view /cal/*/may?*",
		"/a/b/?f1=1&f2=2":        "/a/b/?n *?n /a/**?n /a/b/?* /a/*/?n",
	} {
		if got := strings.Join(Of(parser.URL(origin+target)).All(), " "); got != want {
			t.Errorf("%s has\n%s, want\n%s", target, got, want)
		}
	}
}

func TestRewrites(t *testing.T) {
	for _, c := range []struct {
		from, to parser.URL
		want     Rewrite
	}{
		{"https://a.example/x", "https://a.example/x/", "add-slash"},
		{"https://a.example/x%2Fy/?b=1&a=%zz", "https://a.example/x%2Fy?b=1&a=%zz", "drop-slash"},
		{"https://a.example/x/index.html", "https://a.example/x/", "drop-index"},
		{"https://a.example/x//y", "https://a.example/x/y", "merge-slashes"},
		{"https://www.a.example/", "http://a.example/", "to-http+drop-www"},
		{"http://a.example/x", "https://www.a.example/x/", "to-https+add-www+add-slash"},
		{"https://a.example/x%2Fy", "https://a.example/x/y", ""},
		{"https://a.example/x", "https://a.example/x/?page=1", ""},
		{"http://a.example/x", "https://b.example/x", ""},
	} {
		got := RewriteBetween(c.from, c.to)
		if got != c.want {
			t.Errorf("%s to %s is %q, want %q", c.from, c.to, got, c.want)
		}
		if counterpart, ok := got.Apply(c.from); got != "" && (!ok || counterpart != c.to) {
			t.Errorf("%s makes %s of %s", got, counterpart, c.from)
		}
		if _, ok := got.Apply(c.to); got != "" && ok {
			t.Errorf("%s applies to its own result %s", got, c.to)
		}
	}
}

// A pattern is half of a trap's name, and the operator types it as one word.
func FuzzOf(f *testing.F) {
	f.Add("/cal/2031/03?view=day")
	f.Add("//a;b//?=&;=a%20b")
	f.Fuzz(func(t *testing.T, target string) {
		u, err := parser.ParseURL(origin + "/" + target)
		if err != nil {
			return
		}
		isUnfit := func(pattern string) bool { return pattern == "" || pattern == "*" || strings.Contains(pattern, " ") }
		if all := Of(u).All(); slices.ContainsFunc(all, isUnfit) {
			t.Errorf("%s has %q", u, all)
		}
	})
}
