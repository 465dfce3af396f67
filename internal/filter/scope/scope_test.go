package scope

import (
	"net/netip"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestTargets(t *testing.T) {
	for _, c := range []struct {
		typed, spelt string
		in, out      parser.URL
	}{
		{" Bücher.Example. ", "xn--bcher-kva.example", "https://www.xn--bcher-kva.example:81/a", "http://axn--bcher-kva.example/"},
		{"*.a.example", "a.example", "http://a.example./", "http://b.example/a.example"},
		{"http://intranet", ".intranet", "http://intranet/", "http://intranet.example/"},
		{"http://zip/", "http://zip", "http://a.zip/", "http://a.example/a.zip"},
		{"::ffff:192.0.2.1", "192.0.2.1", "http://192.0.2.1/", "http://192.0.2.2/"},
		{"http://192.0.2.7:81/", "192.0.2.7", "https://192.0.2.7/", "http://192.0.2.70/"},
		{"*.EDU", ".edu", "http://uni.edu/", "http://edu.example/"},
		{"https://a.example/", "a.example", "http://b.a.example/x", "http://example/"},
		{"https://a.example/~me/*", "a.example/~me/", "http://a.example/%7eme/x", "http://b.a.example/~me/"},
		{"a.example/wiki/É_(x)", "a.example/wiki/%C3%89_(x)", "http://a.example/wiki/%c3%89_(x)", "http://a.example/wiki/%C3%89_x"},
		{"192.0.2.9/24", "192.0.2.0/24", "http://192.0.2.200/", "http://192.0.3.1/"},
		{"[2001:DB8::1]", "2001:db8::1", "http://[2001:db8::1]/", "http://[2001:db8::2]/"},
		{"A.example  /cal/*/*", "a.example /cal/*/*", "http://www.a.example/cal/2031/may", "http://a.example/cal/"},
		{"a.example repeated-segments", "a.example repeated-segments", "http://a.example/x/x/x/x/", "http://b.example/x/x/x/x/"},
		{"/calendar/", "/calendar/", "http://a.example/x/calendar/1", "http://a.example/calendars"},
		{"?sort=", `\?sort=`, "http://a.example/?sort=1", "http://a.example/sort="},
		{"a.example/.*/edit", "a.example/.*/edit", "http://a.example/1/edit", "http://a.example/edit"},
	} {
		spelt, err := ParseTarget(c.typed)
		again, _ := ParseTarget(spelt)
		var targets Targets
		if spelt != c.spelt || again != spelt || targets.Add(spelt) != nil {
			t.Errorf("%q is spelt %q, then %q (%v); want %q", c.typed, spelt, again, err, c.spelt)
		}
		if got, _ := targets.Match(c.in, netip.Addr{}); got != c.spelt {
			t.Errorf("%q does not cover %s", c.typed, c.in)
		}
		if _, ok := targets.Match(c.out, netip.Addr{}); ok {
			t.Errorf("%q covers %s", c.typed, c.out)
		}
	}
}

func TestTargetsThatWouldBeMisread(t *testing.T) {
	for _, typed := range []string{"", "*", "7", "/café/", "192.0.2", "10#0", "192.0.2.*", "10.0.0.0/33", "*.pdf", "calendar", "wp-login.php", "me@a.example", "*cal*", "a.example/*/edit", "||a.example^", "0.0.0.0 a.example", "a.example,b.example", "/(a"} {
		if spelt, err := ParseTarget(typed); err == nil {
			t.Errorf("%q was taken for %q", typed, spelt)
		}
	}
}

func TestCheck(t *testing.T) {
	s, err := New(config.Scope{Within: "seed-hosts", Include: []string{"/in/"}, Exclude: []string{"/not/"}, Block: []string{"192.0.2.7"}})
	if err != nil {
		t.Fatal(err)
	}
	s.AddSeed("https://a.example/")
	for _, c := range []struct {
		u    parser.URL
		role Role
		rule string
	}{
		{"http://www.a.example/in/", Linked, ""},
		{"http://a.example/in/not/", Seed, "exclude"},
		{"http://b.a.example/in/", Linked, "within"},
		{"http://b.example/a.png", Embedded, ""},
		{"http://a.example/out", Linked, "include"},
		{"http://a.example/out.gz", Listing, ""},
		{"http://a.example/in/a.PDF?x", Linked, "assets"},
	} {
		if got := s.Check(c.u, c.role, netip.Addr{}); got.Rule != c.rule {
			t.Errorf("%s: %+v, want %q", c.u, got, c.rule)
		}
	}
	if got := s.Check("http://a.example/in/", Seed, netip.MustParseAddr("192.0.2.7")); got != (Refusal{"block", "192.0.2.7"}) {
		t.Errorf("at a blocked address: %+v", got)
	}
}
