package parser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// compareWithoutSkimming also holds the text that is skimmed to what the scanner would give.
func compareWithoutSkimming(t rapid.TB, in []byte) {
	r := Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, Body: in}
	unskimmed, skimmed := Extractor{skimmer: new(skimmer)}, Extractor{page: Page{Text: make([]byte, 0, len(in))}}
	if want, got := unskimmed.Extract(r), skimmed.Extract(r); string(want.Text) != string(got.Text) || !cmp.Equal(want.Links, got.Links) {
		t.Fatalf("%.300q (-scanned +skimmed):\n%s", in, cmp.Diff(want, got))
	}
	if end, _, text := unskimmed.skimmer.skim(in, 0, make([]byte, 0, 100)); string(appendText(text, in[end:])) != string(appendText(nil, in)) {
		t.Fatalf("the text of %.300q begins %q", in, text)
	}
}

func TestSkimmingChangesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<", ">", "/", " ", `"`, "\x00", "<p", "<span", "</span", "<P", "<acronym", "</section", "<p>", "</b>", "<a href=x>", "</a>", "<script>",
		` class="`, ` class="a>b"`, ` id="c"`, ` style="url(d)"`, "&", "&lt;", "&nGt;", "&copy", "é", "some plain text",
		"<a", "</a", ` href="`, ` href="e"`, ` href="f?g&amp;h"`, ` href="&copy"`, ` HREF="i"`, ` href=""`, ` rel="nofollow"`, ` Rel="nofollow"`, "=",
		` onclick="location='j'"`, ` background="k"`, ` data-href="l"`, ` title="m"`, `<img alt="n">`, `<a href="o">`, `<a id="p" href="q#r">`,
	})
	testkit.Property(t, func(t *rapid.T) {
		for _, document := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 20), 20, 20).Draw(t, "documents") {
			compareWithoutSkimming(t, []byte(strings.Join(document, "")+strings.Repeat("z", len(document))))
		}
	})
}

func TestSkimmerStopsOnlyAtWhatMayRefer(t *testing.T) {
	const plain, rest = `<div class="a" id="b"><p>x and <span class="c">y</span></p>`, `and more text than is looked ahead at`
	for tag, isAnchor := range map[string]bool{`<p style="url(d)">`: false, `<a title="e" href="f">`: true, `</a>`: true, `<a href="f" rel="nofollow">`: false} {
		stop, anchorEnd, text := newSkimmer().skim([]byte(plain+tag+rest), 0, make([]byte, 0, 100))
		if stop != len(plain) || string(text) != "\n\nx and y\n" || isAnchor != (anchorEnd == len(plain+tag)) {
			t.Errorf("before %s, skim gave %q, and stopped at %d and %d", tag, text, stop, anchorEnd)
		}
	}
}

func FuzzSkimmer(f *testing.F) {
	f.Add([]byte(`<div class="a" id="b"><p>x &lt; <span class="c" style="url(d)">y</span></p><a href=e><b>f</b></a> and so on`))
	f.Fuzz(func(t *testing.T, in []byte) { compareWithoutSkimming(t, in) })
}
