package shingle

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func read(text string) *Text {
	t := NewText()
	t.Read([]byte(text))
	return t
}

func TestHashGoesByWordsAndTheirOrder(t *testing.T) {
	for _, test := range []struct {
		a, b   string
		isSame bool
	}{
		{"The ice melts", "the  ICE,\n melts!", true},
		{"Ærø — Überfahrt", "ærø überfahrt", true},
		{"氷河が溶ける", "氷河 が、溶ける。", true},
		{"the ice melts", "melts the ice", false},
		{"costs 12", "costs 13", false},
		{"note book", "notebook", false},
		{"", "x", false},
		{"вода", "ђода", false}, // whose code points differ by 32
		{"İZMİR", "izmir", true},
		{"sixteen0letters0and", "sixteen0letters0end", false},
	} {
		if got := read(test.a).Hash == read(test.b).Hash; got != test.isSame {
			t.Errorf("%q and %q: same is %t", test.a, test.b, got)
		}
	}
}

// A stored hash tells whether a page has changed, so it must not depend on what is taken for a menu.
func TestMarkupChangesNoWordOrPhrase(t *testing.T) {
	const body = `<title>Ice 2</title><nav>Home<a href="a">Snow</a></nav>Ice<main>melts at 0<aside>buy</aside>degrees</main>so<footer>2031</footer>`
	page := extract("http://a.example/", body)
	got, want := NewText(), read(string(page.Text))
	got.ReadPage(&page)
	got.cutShingles()
	content := len(got.shinglers[0].shingles)
	if got.Hash != want.Hash || !slices.Equal(got.words, want.words) || content != 4 {
		t.Errorf("the words are %x, %d of them content; want %x and 4", got.words, content, want.words)
	}
}

func TestWordsAndNumbers(t *testing.T) {
	for text, want := range map[string][2]int{
		"":                               {0, 0},
		"Monday 3 March 2031":            {4, 4},
		"mp3 token 9f8e7d6c5b4a39281706": {3, 1},
		"氷河がmelts":                       {4, 0},
		"bad \xff\xfe bytes":             {2, 0},
		strings.Repeat("x", 5000):        {1, 0},
		strings.Repeat("a 1 ", 1000):     {2000, 1000},
	} {
		if got := read(text); len(got.words) != want[0] || len(got.numbers) != want[1] {
			t.Errorf("%.40q has %d words, %d of them numbers; want %v", text, len(got.words), len(got.numbers), want)
		}
	}
}

func TestAHugeTextIsBoundedAndStillShowsAChange(t *testing.T) {
	long := strings.Repeat("sixteen letters ", maxText/16+100)
	if a, b := read(long+"a"), read(long+"b"); len(a.words) != maxText/8 || a.Hash == b.Hash {
		t.Errorf("%d words, and hashes %x and %x", len(a.words), a.Hash, b.Hash)
	}
}

func TestEveryDateWordIsANumber(t *testing.T) {
	if got := read(strings.ToUpper(dateWords)); len(got.numbers) != len(strings.Fields(dateWords)) {
		t.Errorf("%d of %d", len(got.numbers), len(got.words))
	}
}

// Words are found a window at a time, which must not show wherever they fall.
func TestAWordReadsTheSameAnywhere(t *testing.T) {
	word := rapid.OneOf(rapid.StringMatching(`[a-bA-B7éЖ]{1,20}`), rapid.StringMatching(`[a7]{55,135}`))
	gap := rapid.SampledFrom([]string{" ", " ", "-", ".", "\n", " , ", strings.Repeat(" ", 70), "!" + strings.Repeat(" ", 130), "。"})
	alone, together := NewText(), NewText()
	testkit.Property(t, func(t *rapid.T) {
		var text string
		var words, clauseEnds []uint64
		for i := range rapid.Uint64Range(1, 40).Draw(t, "words") {
			w, g := word.Draw(t, "word"), gap.Draw(t, "gap")
			alone.Read([]byte(strings.ToLower(w)))
			text, words = text+w+g, append(words, alone.words[0]|flag)
			if strings.Trim(g, " -") != "" {
				clauseEnds = append(clauseEnds, i+1)
			}
		}
		together.Read([]byte(text))
		var gotWords, gotEnds []uint64
		for _, w := range together.words {
			gotWords = append(gotWords, w|flag)
		}
		for _, p := range together.phrases {
			if p.endsClause {
				gotEnds = append(gotEnds, uint64(p.end))
			}
		}
		clauseEnds = slices.Compact(append(clauseEnds, uint64(len(words))))
		if !slices.Equal(gotWords, words) || !slices.Equal(gotEnds, clauseEnds) {
			t.Fatalf("%q has the words %x and clauses that end at %d, want %x and %d", text, gotWords, gotEnds, words, clauseEnds)
		}
	})
}
