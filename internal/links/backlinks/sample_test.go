package backlinks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func (s store) drawer() func(Sample) []parser.URL {
	x, err := Open(s.Context(), s.dir, nil)
	s.must(err)
	s.Cleanup(func() { s.must(x.Close()) })
	return func(sample Sample) []parser.URL {
		urls, err := x.Draw(s.Context(), sample)
		s.must(err)
		return urls
	}
}

func TestASampleHoldsOnlyUnvisitedWebURLs(t *testing.T) {
	s := newStore(t)
	s.add(anchors("https://a.org/", 1, "https://dropped.org/"),
		anchors("https://a.org/", 2, "https://a.org/new", "https://b.org/", "https://failed.org/", "ftp://c.org/", "https://d.org/1", "https://d.org/2"),
		anchors("https://b.org/", 2, "https://d.org/1"),
		journal.Visit{URL: "https://failed.org/", Cause: "dns"},
		journal.Visit{URL: "https://e.org/", Status: 200, Links: journal.Links{{URL: "https://f.org/", Nofollow: true}}})
	draw := s.drawer()
	if got := slices.Sorted(slices.Values(draw(Sample{Size: 9, Filter: Filter{SkipNofollow: true}}))); fmt.Sprint(got) != "[https://a.org/new https://d.org/1 https://d.org/2]" {
		t.Errorf("pages: %v", got)
	}
	if got := slices.Sorted(slices.Values(draw(Sample{Size: 9, ByHost: true}))); fmt.Sprint(got) != "[https://d.org/ https://f.org/]" {
		t.Errorf("hosts: %v", got)
	}
}

func TestASampleIsUniformAndRepeatable(t *testing.T) {
	s := newStore(t)
	var targets []parser.URL
	for i := range 20 { // the first is linked to twenty times as often as the last
		targets = append(targets, parser.URL(fmt.Sprint("https://t.org/", i)))
		s.add(anchors(parser.URL(fmt.Sprint("https://a.org/", i)), 1, targets...))
	}
	draw, counts := s.drawer(), map[parser.URL]int{}
	for seed := range uint64(800) {
		urls := draw(Sample{Size: 5, Seed: seed})
		if larger := draw(Sample{Size: 8, Seed: seed}); !slices.Equal(urls, larger[:5]) {
			t.Fatalf("seed %d: %v does not start %v", seed, urls, larger)
		}
		for _, u := range urls {
			counts[u]++
		}
	}
	for _, u := range targets { // 200 are expected, with a standard deviation of 12
		if counts[u] < 150 || counts[u] > 250 {
			t.Errorf("%s was drawn %d times", u, counts[u])
		}
	}
}
