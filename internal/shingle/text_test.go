package shingle

import (
	"strings"
	"testing"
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
	} {
		if got := read(test.a).Hash == read(test.b).Hash; got != test.isSame {
			t.Errorf("%q and %q: same is %t", test.a, test.b, got)
		}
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
