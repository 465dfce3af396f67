package parser

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// compareWithoutSkimming also holds the text that is skimmed to what the scanner would give.
func compareWithoutSkimming(t rapid.TB, in []byte) {
	r := Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, Body: in}
	unskimmed, skimmed := Extractor{skimmer: new(htmlscan.Skimmer)}, Extractor{}
	want, got := unskimmed.Extract(r), skimmed.Extract(r)
	for i, part := range got.Content {
		if part.From > part.To || i > 0 && part.From < got.Content[i-1].To {
			t.Fatalf("%.300q: the content is out of order: %v", in, got.Content)
		}
	}
	if string(want.Text) != string(got.Text) || !cmp.Equal(want.Links, got.Links) || !slices.Equal(want.Content, got.Content) {
		t.Fatalf("%.300q (-scanned +skimmed):\n%s", in, cmp.Diff(want, got))
	}
}

func TestSkimmingChangesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<", ">", "/", " ", `"`, "\x00", "<p", "<span", "</span", "<P", "<acronym", "</section", "<p>", "</b>", "<a href=x>", "</a>", "<script>",
		` class="`, ` class="a>b"`, ` id="c"`, ` style="url(d)"`, "&", "&lt;", "&nGt;", "&copy", "é", "some plain text",
		"<a", "</a", ` href="`, ` href="e"`, ` href="f?g&amp;h"`, ` href="&copy"`, ` HREF="i"`, ` href=""`, ` rel="nofollow"`, ` Rel="nofollow"`, "=",
		` onclick="location='j'"`, ` background="k"`, ` data-href="l"`, ` title="m"`, `<img alt="n">`, `<a href="o">`, `<a id="p" href="q#r">`,
		"<nav>", "</nav>", "<main>", "</main>", `<div class="menu">`, "<div>", "</div>", "<title>", "</title>",
	})
	testkit.Property(t, func(t *rapid.T) {
		for _, document := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 20), 20, 20).Draw(t, "documents") {
			compareWithoutSkimming(t, []byte(strings.Join(document, "")+strings.Repeat("z", 30+len(document))))
		}
	})
}

func TestSummaryTakesNoWrongShortCut(t *testing.T) {
	pieces := rapid.SampledFrom([]string{" ", "\n", "\x01", "a", "é", "\u00a0", "two words", strings.Repeat("b", maxSummary-1)})
	testkit.Property(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), ""))
		if got, want := new(Extractor).summary(text), summarize(text); got != want {
			t.Fatalf("%q: %q, want %q", text, got, want)
		}
	})
}

func FuzzSkimmer(f *testing.F) {
	f.Add([]byte(`<div class="a" id="b"><p>x &lt; <span class="c" style="url(d)">y</span></p><a href=e><b>f</b></a> and enough text for all of that to be skimmed`))
	f.Fuzz(func(t *testing.T, in []byte) { compareWithoutSkimming(t, in) })
}
