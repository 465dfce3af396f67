package shingle

import (
	"os"
	"slices"
	"testing"
)

// The file is what the first release made of a page of 500 words.
func TestASketchOfTheFirstLayoutIsComparedOnlyWithItsLike(t *testing.T) {
	stored, err := os.ReadFile("testdata/first-layout.sketch")
	if err != nil {
		t.Fatal(err)
	}
	old, other := Sketch(stored), Sketch(slices.Clone(stored))
	copy(other, other[samplesSize/2:samplesSize]) // whose own text is that page's template
	if old.Refutes(old) || !old.Refutes(other) {
		t.Errorf("a mark between equals is refuted: %t; between others: %t", old.Refutes(old), old.Refutes(other))
	}
	c := newTestCrawl(t)
	page := testPage{"http://a.example/", "", prose("head", 100) + prose("three", 400)}.sketch(c.memory)
	if marks := slices.Concat(c.Add(old, 1), c.Add(old, 2), c.Add(page, 3)); len(marks) > 0 || page.Refutes(old) {
		t.Errorf("an old sketch was compared: %v", marks)
	}
}
