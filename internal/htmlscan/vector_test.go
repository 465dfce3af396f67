package htmlscan

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func testSkimmer() *Skimmer {
	return NewSkimmer([]string{"b", "span", "acronym"}, []string{"p", "div", "h1", "li", "section"}, []string{"onclick", "data-href"})
}

// compareSkimmers starts both twins wherever the last stopped. Near the end, one may copy more text than the other.
func compareSkimmers(t rapid.TB, in []byte) {
	k := testSkimmer()
	want, got := make([]byte, len(in)), make([]byte, len(in))
	wantMarks, marks := make([]mark, len(in)), make([]mark, len(in))
	for from, to := 0, len(in)-margin; from < to; from++ {
		wantStop, wantLength, wantMarked := portableSkim(k, in, from, to, want, wantMarks)
		stop, length, marked := k.skim(in, from, to, got, marks)
		if !slices.Equal(marks[:marked], wantMarks[:wantMarked]) {
			t.Fatalf("%.300q from %d: marked %v, want %v", in, from, marks[:marked], wantMarks[:wantMarked])
		}
		if wantStop == to && stop > to {
			length -= stop - to
			stop = to
		}
		if stop != wantStop || !bytes.Equal(got[:length], want[:wantLength]) {
			t.Fatalf("%.300q from %d: stopped at %d with %.100q, want %d and %.100q", in, from, stop, got[:length], wantStop, want[:wantLength])
		}
		from = stop
	}
}

func compareSearches(t rapid.TB, members, text []byte) {
	members = bytes.Map(func(c rune) rune { return c % 128 }, members)
	s := NewSet(string(members))
	for from := range min(len(text), 40) + 1 {
		for _, wantsMember := range []bool{true, false} {
			rest := view(text[from:max(from, len(text)-from)])
			want := 0
			for want < len(rest) && bytes.IndexByte(members, rest[want]) >= 0 != wantsMember {
				want++
			}
			if got, portable := s.search(rest, wantsMember), portableSearch(s, rest, wantsMember); got != want || portable != want {
				t.Fatalf("%q in %q (%v): %d and %d, want %d", members, rest, wantsMember, got, portable, want)
			}
		}
	}
}

func TestVectorCodeAgreesWithItsTwin(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<", ">", "/", " ", `"`, "'", "=", "(", "&", "\x00", "é", "<p", "</span", "<P", "<acronym", "<h1>", "</b>", "<div ", `="`,
		` class="a>b"`, ` id="c"`, ` onclick=`, ` DATA-HREF =`, "some plain text", strings.Repeat("e", 29),
	})
	testkit.Property(t, func(t *rapid.T) {
		for _, document := range rapid.SliceOfN(rapid.SliceOfN(pieces, 0, 30), 10, 10).Draw(t, "documents") {
			in := []byte(strings.Join(document, "") + strings.Repeat("z", 2*len(document)))
			compareSkimmers(t, in)
			compareSearches(t, in[:min(len(in), len(document))], in[min(len(in), 9):])
		}
	})
}

func TestSkimmerStopsOnlyAtWhatMayMatter(t *testing.T) {
	const plain = `<div class="a" data-id="b" hidden><p>x &lt; <span class="">y</span></p>`
	for _, tag := range []string{`<a>`, `<p style="url(d)">`, `<p onClick="e">`, `<p title="f>g">`, `<p title='f'>`, `<!-- h -->`} {
		s := New([]byte(plain + tag + strings.Repeat("z", margin)))
		if text := s.Skim(testSkimmer(), nil); s.pos != len(plain) || string(text) != "\n\nx < y\n" {
			t.Errorf("before %s, skimming gave %q and stopped at %d", tag, text, s.pos)
		}
	}
}

func FuzzVectors(f *testing.F) {
	f.Add([]byte("ab<"), []byte(`<div class="a" id="b"><p>x &lt; <span onclick ="c>" style="url(d)">y</span></p>`+strings.Repeat("z", margin)))
	f.Fuzz(func(t *testing.T, members, in []byte) {
		compareSkimmers(t, in)
		compareSearches(t, members, in)
	})
}
