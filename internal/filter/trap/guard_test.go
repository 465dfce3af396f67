package trap

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
	"github.com/sidecrawl/sidecrawl/parser"
)

// emptyCrawl has no pages, and finds every host new.
type emptyCrawl struct{}

func (emptyCrawl) IsNewHost(string) bool          { return true }
func (emptyCrawl) HasPage(parser.URL, uint8) bool { return false }

func observe(g *Guard, link pattern.Link, v journal.Visit) []Kept {
	v.URL = link.URL
	v.Status = 200
	v.Text = 1
	return g.Observe(Observation{Link: link, Visit: &v, NewLinks: slices.Values([]pattern.Link{})})
}

func history(n int) pattern.Link {
	return pattern.Link{URL: parser.URL(fmt.Sprintf("https://site.example/wiki/page/?do=history&id=%d", n)), IsSuspect: true}
}

func guardWithViews(t *testing.T) *Guard {
	t.Helper()
	g := NewGuard(storetest.Open(t), new(config.Default().Traps), emptyCrawl{})
	observe(g, pattern.Link{URL: "https://site.example/"}, journal.Visit{})
	for n := range 4 {
		observe(g, history(n), journal.Visit{Noindex: true})
	}
	return g
}

func TestGuardGivesBackWhatItKept(t *testing.T) {
	g := guardWithViews(t)
	if m := g.Judge(Candidate{Link: history(7)}); m.Verdict != Follow {
		t.Errorf("a pattern judged a URL before its turn: %+v", m)
	}
	m := g.Judge(Candidate{Link: history(7), IsAtTurn: true})
	isNew := g.Record(frontier.Item{URL: history(7).URL, Key: 7, Provenance: 9}, m, time.Time{})
	if traps := slices.Collect(g.Traps()); m.Verdict != Stop || !isNew || !g.Keeps(7) || len(traps) != 1 || traps[0].Rule != "view" {
		t.Fatalf("%+v gave the traps %+v", m, traps)
	}
	if back := observe(g, history(8), journal.Visit{}); !slices.Equal(back, []Kept{{history(7).URL, 9}}) {
		t.Errorf("content gave back %v", back)
	}
	if wasLast := g.Release(7); !wasLast || g.Keeps(7) || len(slices.Collect(g.Traps())) != 0 {
		t.Error("the trap outlives its last URL")
	}
}

func TestGuardTakesAnyOfAURLsPatternsAsAllowed(t *testing.T) {
	g := guardWithViews(t)
	for pattern, want := range map[string]Verdict{
		"/wiki/page/?do=history&id": Follow, "/wiki/*/?do&id": Follow, "*?do&id": Follow, "*": Follow, "/wiki/page/?do=edit&id": Stop,
	} {
		if err := g.SetAllowed([]string{"site.example " + pattern}); err != nil {
			t.Fatal(err)
		}
		if m := g.Judge(Candidate{Link: history(7), IsAtTurn: true}); m.Verdict != want {
			t.Errorf("with %s allowed: %+v", pattern, m)
		}
	}
}

func TestGuardStopsSproutingHostsUntilOneHasNews(t *testing.T) {
	g := guardWithViews(t)
	for n := range mostHosts {
		g.NoteNewHost(fmt.Sprintf("h%d.site.example", n))
	}
	link := pattern.Link{URL: "https://more.site.example/", IsSuspect: true, IsOnBarren: true}
	m := g.Judge(Candidate{Link: link})
	g.Record(frontier.Item{URL: link.URL, Key: 1}, m, time.Time{})
	back := observe(g, pattern.Link{URL: "https://h0.site.example/", IsSuspect: true, IsOnBarren: true}, journal.Visit{})
	if m.Rule != hostsRule || len(back) != 1 || g.Judge(Candidate{Link: link}).Verdict != Follow {
		t.Errorf("%+v, and then %v came back", m, back)
	}
}
