package parser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testkit"
)

// compareWithoutSkimming also holds the text that is skimmed to what the scanner would give.
func compareWithoutSkimming(t rapid.TB, in []byte) {
	r := Response{URL: "https://a.example/", Status: 200, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}, Body: in}
	unskimmed := Extractor{skimmer: new(skimmer)}
	if want, got := unskimmed.Extract(r), new(Extractor).Extract(r); string(want.Text) != string(got.Text) || !cmp.Equal(want.Links, got.Links) {
		t.Fatalf("%.300q (-scanned +skimmed):\n%s", in, cmp.Diff(want, got))
	}
	if end, text := unskimmed.skimmer.skim(in, 0, nil); string(appendText(text, in[end:])) != string(appendText(nil, in)) {
		t.Fatalf("the text of %.300q begins %q", in, text)
	}
}

func TestSkimmingChangesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<", ">", "/", " ", `"`, "\x00", "<p", "<span", "</span", "<P", "<acronym", "</section", "<p>", "</b>", "<a href=x>", "</a>", "<script>",
		` class="`, ` class="a>b"`, ` id="c"`, ` style="url(d)"`, "&", "&lt;", "&nGt;", "&copy", "é", "some plain text",
	})
	testkit.Property(t, func(t *rapid.T) {
		for _, document := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 20), 20, 20).Draw(t, "documents") {
			compareWithoutSkimming(t, []byte(strings.Join(document, "")+strings.Repeat("z", len(document))))
		}
	})
}

func TestSkimmerStopsOnlyAtWhatMayRefer(t *testing.T) {
	const plain, rest = `<div class="a" id="b"><p>x &lt; <span class="c">y</span></p>`, `<p style="url(d)">and more</p>`
	if end, text := newSkimmer().skim([]byte(plain+rest), 0, nil); end != len(plain) || string(text) != "\n\nx < y\n" {
		t.Errorf("skim gave %q and stopped at %d, not %d", text, end, len(plain))
	}
}

func FuzzSkimmer(f *testing.F) {
	f.Add([]byte(`<div class="a" id="b"><p>x &lt; <span class="c" style="url(d)">y</span></p><a href=e><b>f</b></a> and so on`))
	f.Fuzz(func(t *testing.T, in []byte) { compareWithoutSkimming(t, in) })
}
