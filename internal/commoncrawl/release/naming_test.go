package release_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestNamingByID(t *testing.T) {
	for id, want := range map[string]release.Naming{
		"cc-main-2018-jan": release.StripWWW, "cc-main-2025-oct-nov-dec": release.StripWWW,
		"cc-main-2025-26-nov-dec-jan": release.KeepWWW, "cc-main-2026-mar-apr-may": release.KeepWWW, "uk-1996": release.ExactNames,
	} {
		if got := (&release.Release{ID: id}).Naming(); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestCanHold(t *testing.T) {
	for name, want := range map[string]bool{
		"com.a_b": true, "za.co.a": true, "ck.a.b": true, "xn--p1ai.a": true, "com." + strings.Repeat("a", 63): true,
		"com": false, "com.a-": false, "com.a!b": false, "test.a": false, "onion.a": false, "10.0.0.1": false, "[::1]": false,
		"com." + strings.Repeat("a", 64): false, "com" + strings.Repeat(".abcd", 51): false,
	} {
		if release.CanHold(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestNamesAsCommonCrawlMakesThem(t *testing.T) {
	table, err := os.ReadFile(testkit.Shared(t, "derived/host-normalisation.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	// Common Crawl rejects these spellings. We read them as a browser does, and a graph
	// knows only the host that they lead to.
	spellings := map[string]string{"http://例え。jp": "jp.xn--r8jz45g", "http://ｅxample.com": "com.example", "http://☃.net": "net.xn--n3h", "http://ex%61mple.com": "com.example"}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		want, kept, stripped := strings.Split(row, "\t"), "-", "-"
		if name, ok := spellings[want[0]]; ok {
			want[1], want[2] = name, name
		}
		if u, ok := parser.URL("http://base.org/").Resolve(want[0]); ok && release.CanHold(release.Reverse(u.Host())) {
			kept, stripped = release.Reverse(u.Host()), release.Reverse(release.WithoutWWW(u.Host()))
		}
		if kept != want[1] || stripped != want[2] {
			t.Errorf("got %s and %s, want %q", kept, stripped, want)
		}
	}
}

func TestReadSuffixList(t *testing.T) {
	path := filepath.Join(t.TempDir(), "list.dat")
	if err := os.WriteFile(path, []byte("\uFEFFfed.us\r\nco.za\r\ncom\r\n// ===BEGIN PRIVATE DOMAINS===\r\nblogspot.com\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	domainOf, err := release.ReadSuffixList(path)
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{
		"www.fs.fed.us": "fs.fed.us", "fed.us": "fed.us", "a.blogspot.com": "blogspot.com", "www.pix.za": "www.pix.za", "a.b.test": "b.test", "10.0.0.1": "10.0.0.1",
	} {
		if got := domainOf(host); got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
	}
}

func TestJavaFloats(t *testing.T) {
	for want, x := range map[string]float64{"0.0": 0, "12.5": 12.5, "0.001": 1e-3, "8.0E-4": 8e-4, "9999999.0": 9999999, "1.0E7": 1e7, "2.9799486E7": 29799486, "1.5E-10": 1.5e-10} {
		if got := string(release.AppendJavaFloat(nil, x, 64)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
