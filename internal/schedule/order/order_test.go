package order_test

import (
	"iter"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// crawl is pages that have all been visited, and the scores that an order gives them.
type crawl struct {
	visits map[parser.URL]*journal.Visit
	scores map[parser.URL]order.Score
}

func (*crawl) HasRankedSeeds() bool                      { return true }
func (c *crawl) Answer(u parser.URL) *journal.Visit      { return c.visits[u] }
func (c *crawl) Raise(item frontier.Item, s order.Score) { c.scores[item.URL] = s }

func (c *crawl) Followed(v *journal.Visit) iter.Seq2[frontier.Item, frontier.Label] {
	return func(yield func(frontier.Item, frontier.Label) bool) {
		for _, link := range v.Links {
			if !yield(frontier.Item{URL: link.URL}, frontier.Label{State: frontier.Done, Score: c.scores[link.URL].Pack()}) {
				return
			}
		}
	}
}

func named(name string, c order.Crawl) order.Order {
	return order.New(&config.Discovery{Order: name}, c, nil)
}

func TestEachOrderPutsItsOwnFirst(t *testing.T) {
	at := func(hop uint8, s order.Score) frontier.Label { return frontier.Label{Hop: hop, Score: s.Pack()} }
	for name, labels := range map[string][2]frontier.Label{
		"breadth-first": {at(1, order.Score{}), at(2, order.Score{InLinks: 9})},
		"depth-first":   {at(2, order.Score{}), at(1, order.Score{InLinks: 9})},
		"in-degree":     {at(2, order.Score{InLinks: 9}), at(1, order.Score{InLinks: 8})},
		"pagerank":      {at(2, order.Score{Priority: 400}), at(1, order.Score{Priority: 300})},
		"best-first":    {at(2, order.Score{Priority: 400}), at(1, order.Score{Priority: 300})},
	} {
		o := named(name, nil)
		if first, second := o.Band(0, labels[0]), o.Band(0, labels[1]); first >= second || second >= order.Bands {
			t.Errorf("%s gives bands %d and %d", name, first, second)
		}
	}
}

func TestAScoreSurvivesItsLabel(t *testing.T) {
	s := order.Score{InLinks: 100, Priority: 511, IsSuspect: true}
	if got := order.ScoreOf(frontier.Label{Score: s.Pack()}); got != (order.Score{InLinks: 63, Priority: 511, IsSuspect: true}) {
		t.Errorf("got %+v", got)
	}
}

func TestRankFlowsOnThroughVisitedPages(t *testing.T) {
	linking := func(to parser.URL) *journal.Visit {
		return &journal.Visit{Links: journal.Links{{URL: to, Kind: parser.Anchor}}}
	}
	c := &crawl{visits: map[parser.URL]*journal.Visit{"b": linking("c"), "c": linking("b")}, scores: map[parser.URL]order.Score{}}
	o := named("pagerank", c)
	own := order.Score{Priority: o.Rescore(order.Score{}, order.Link{Rank: 0.01, IsSeed: true})}
	o.Visited(linking("b"), own, 1)
	// Round the loop, b gathers at most 0.85/(1-0.85²) of the seed's rank, and c less.
	b, next := o.Describe(c.scores["b"].Priority).Rank, o.Describe(c.scores["c"].Priority).Rank
	if b < 0.008 || b > 0.031 || next < 0.003 || next >= b {
		t.Errorf("the ranks are %g and %g", b, next)
	}
}
