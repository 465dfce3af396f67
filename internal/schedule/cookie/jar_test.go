package cookie_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/publicsuffix"
	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/schedule/cookie"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestJarAgreesWithNetHTTP(t *testing.T) {
	one := func(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	address := func(t *rapid.T) string {
		return one(t, "http://", "https://") + one(t, "", "www.", "a.www.", "xwww.") + "paper.co.uk" + one(t, "/", "/a", "/a/", "/a/b", "/ab")
	}
	testkit.Property(t, func(t *rapid.T) {
		var jar cookie.Jar
		peer := testkit.Must(cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}))
		for i := range 8 {
			line := fmt.Sprint(one(t, "a=", "b="), i, one(t, "", "; Path=/", "; path=/a", "; Path=/a/"), one(t, "", "; Secure"),
				one(t, "", "", "; Domain=.paper.co.uk", "; Domain=WWW.paper.co.uk", "; Domain=co.uk", "; Domain=other.co.uk"),
				one(t, "", "", "; Max-Age=0", "; Max-Age=9999", "; Expires=Thu, 01 Jan 1970 00:00:01 GMT"))
			from, to := address(t), address(t)
			jar.Set(parser.URL(from), []string{line}, time.Now())
			peer.SetCookies(testkit.Must(url.Parse(from)), []*http.Cookie{testkit.Must(http.ParseSetCookie(line))})
			var want []string
			for _, c := range peer.Cookies(testkit.Must(url.Parse(to))) {
				want = append(want, c.String())
			}
			if got := jar.Field(parser.URL(to), time.Now()); got != strings.Join(want, "; ") {
				t.Fatalf("after %q from %s, %s is sent %q; want %q", line, from, to, got, want)
			}
		}
	})
}

func TestJarIsBoundedAndExpires(t *testing.T) {
	const home = "https://a.example/"
	var jar cookie.Jar
	now := time.Now()
	for i := range 500 {
		jar.Set(home, []string{fmt.Sprintf("c%d=%s; Max-Age=60", i, strings.Repeat("x", i))}, now)
	}
	if field := jar.Field(home, now); len(field) > 6<<10 || !strings.Contains(field, "c499=") {
		t.Errorf("%d bytes are sent, want the newest cookies within 6 KiB", len(field))
	}
	jar.Set(home, []string{`json={"a": 1}`, "bad=a\rb"}, now)
	if field := jar.Field(home, now.Add(time.Minute)); field != `json={"a": 1}` {
		t.Errorf("a minute later, %q is sent", field)
	}
}
