package parser

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkURL holds u to what the type promises.
func checkURL(t rapid.TB, u URL) {
	t.Helper()
	if strings.ContainsFunc(string(u), func(c rune) bool { return c <= ' ' || c > '~' || c == '#' }) ||
		u.Host() == "" || !strings.HasPrefix(u.Target(), "/") || len(u) > maxURLLength {
		t.Fatalf("%q is malformed", u)
	}
	if again, err := ParseURL(string(u)); u.IsWeb() && again != u {
		t.Fatalf("%q is read again as %q, %v", u, again, err)
	}
}

func TestParseURL(t *testing.T) {
	for raw, want := range map[string]URL{
		" HTTP://User:pw@A.Example:80#f ":  "http://a.example/",
		"https://BÜCHER。example:8443/é?é":  "https://xn--bcher-kva.example:8443/%C3%A9?%C3%A9",
		"http://a.example/a/%2e%2E/b%2Fc?": "http://a.example/b%2Fc?",
		"http://0x7f.1/":                   "http://127.0.0.1/",
		"http://[2001:DB8:0::1]:81":        "http://[2001:db8::1]:81/",
		"a.example":                        "",
		"ftp://a.example/":                 "",
		"http://../":                       "",
		"http://a.example:65536/":          "",
		"http://a b.example/":              "",
	} {
		if got, err := ParseURL(raw); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestURLLimits(t *testing.T) {
	const home = "http://a.example/"
	for _, most := range []string{home + strings.Repeat("/", maxSlashes-3), home + strings.Repeat("a", maxURLLength-len(home))} {
		_, err := ParseURL(most)
		if _, past := ParseURL(most + "/"); err != nil || past == nil {
			t.Errorf("%.30s: %v at the limit, %v past it", most, err, past)
		}
	}
}

func TestURLParts(t *testing.T) {
	for u, want := range map[URL]string{
		"https://a.example.:8/p?q/r?": "https://a.example.:8 a.example.:8 a.example /p?q/r? /p q/r?",
		"http://[::1]/":               "http://[::1] [::1] [::1] / / ",
	} {
		if got := strings.Join([]string{u.Origin(), u.Authority(), u.Host(), u.Target(), u.Path(), u.Query()}, " "); got != want {
			t.Errorf("%s has parts %q, want %q", u, got, want)
		}
	}
}

func TestSite(t *testing.T) {
	for host, want := range map[string]string{
		"www.cs.ox.ac.uk": "ox.ac.uk", "a.b.github.io": "b.github.io", "co.uk": "co.uk", "192.0.2.1": "192.0.2.1", "[::1]": "[::1]",
	} {
		if got := Site(host); got != want {
			t.Errorf("Site(%s) = %s, want %s", host, got, want)
		}
	}
}

func TestEquivalence(t *testing.T) {
	for _, c := range []struct {
		name string
		a, b URL
	}{
		{"directory-index", "http://a.example/d/index.html", "http://a.example/d/"},
		{"duplicate-slashes", "http://a.example/d//e", "http://a.example/d/e"},
		{"host-dots", "http://a.example./", "http://a.example/"},
		{"query-order", "http://a.example/?b=%zz&a;c", "http://a.example/?a;c&b=%zz"},
		{"scheme", "https://a.example/", "http://a.example/"},
		{"trailing-slash", "http://a.example/d/", "http://a.example/d"},
		{"www", "http://www.a.example/", "http://a.example/"},
	} {
		var strict Equivalence
		e, err := NewEquivalence(c.name)
		if err != nil || e.Key(c.a) != e.Key(c.b) || strict.Key(c.a) == strict.Key(c.b) {
			t.Errorf("%s alone should join %s and %s: %v", c.name, c.a, c.b, err)
		}
		if e.Key("http://a.example/%7e%c3%a9") != e.Key("http://a.example/~%C3%A9") {
			t.Errorf("%s tells two spellings of an escape apart", c.name)
		}
		if e.Key("http://a.example/a%2Fb") == e.Key("http://a.example/a/b") || e.Key("http://a.example/?a=1&a=2") == e.Key("http://a.example/?a=2&a=1") {
			t.Errorf("%s joins different pages", c.name)
		}
	}
}

func compareWithWHATWG(t rapid.TB, rawBase, ref string) {
	base, err := ParseURL(rawBase)
	if err != nil {
		base = "" // as ParseURL itself resolves
	}
	r := newResolver(base, nil)
	got, ok := r.resolve(ref)
	want, wantOK := r.parse(ref)
	wantOK = wantOK && isWithinLimits(string(want)) && isWithinLimits(ref)
	if ok != wantOK || ok && got != want {
		t.Fatalf("%q on %q gave %q, %v; the WHATWG parser gives %q, %v", ref, base, got, ok, want, wantOK)
	}
	if ok {
		checkURL(t, got)
	}
}

func TestJoinAgreesWithWHATWG(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"http://", "https://", "http:", "mailto:", "//", "/", "./", "../", ".", "%2e", "%", "?", ":", ":80", ":443", ":081", ":81", "@", "a", "b.example", "xn--", "1", "0x", "-", "A", "\\", " ",
		"é", "\xff", "\n", `"`, "'", "[", "]", "|", "^", "{", "`", "<",
	})
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom([]string{"", "http://h.example/", "https://h.example:81/a/b/c?d/e", "http://h.example//a//"}).Draw(t, "base")
		for _, ref := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 6), 100, 100).Draw(t, "refs") {
			compareWithWHATWG(t, base, strings.Join(ref, ""))
		}
	})
}

func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"../../a?b", "./a:b", "//b.example:81/c", "?q", "https://b.example", "data:,a", "x://é/é?é"} {
		f.Add("https://h.example/a/b/c?d", ref)
	}
	f.Fuzz(func(t *testing.T, base, ref string) { compareWithWHATWG(t, base, ref) })
}
