package novelty

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// ccBot knows what each origin's latest robots.txt says to Common Crawl's crawler.
type ccBot struct {
	entries map[string]int64 // by origin
	parsed  *simplelru.LRU[int64, *parser.Robots]
}

func newCCBot() *ccBot {
	const variants = 16                                                 // pages come by key, so the origins of one host come together
	parsed, _ := simplelru.NewLRU[int64, *parser.Robots](variants, nil) // fails only on a size below one
	return &ccBot{map[string]int64{}, parsed}
}

func (c *ccBot) add(part *ledger.Inventory) {
	for _, origin := range part.Origins {
		if origin.Robots != 0 {
			c.entries[origin.Origin] = origin.Robots
		}
	}
}

// isForbidden goes by the group for CCBot or, as that crawler does if there is none, for all.
func (c *ccBot) isForbidden(file *journal.File, u parser.URL) (bool, error) {
	entry, ok := c.entries[u.Origin()]
	if !ok {
		return false, nil
	}
	robots, ok := c.parsed.Get(entry)
	if !ok {
		e, err := file.At(entry)
		if err != nil || e.AnyVisit() == nil {
			return false, err
		}
		robots = parser.ParseRobots(e.AnyVisit().Robots, "CCBot")
		c.parsed.Add(entry, robots)
	}
	return !robots.Check(u).Allowed, nil
}
