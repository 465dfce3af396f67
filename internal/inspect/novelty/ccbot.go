package novelty

import (
	"cmp"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// parsedFiles is about how many hosts a crawl works on at once.
const parsedFiles = 4096

// ccBot follows a journal, and knows what each robots.txt then said to Common Crawl's crawler.
type ccBot struct {
	journal   *journal.File
	entries   map[string]int64 // of the file in force, by origin, if it has one
	parsed    *simplelru.LRU[int64, *parser.Robots]
	isCluster bool
	err       error
}

func newCCBot(file *journal.File) *ccBot {
	parsed, _ := simplelru.NewLRU[int64, *parser.Robots](parsedFiles, nil) // fails only on a size below one
	return &ccBot{journal: file, entries: map[string]int64{}, parsed: parsed}
}

// learn takes in an outline of an entry.
func (c *ccBot) learn(e journal.Framed) {
	c.isCluster = c.isCluster || e.Joined != nil
	v := e.Visit
	if v == nil && c.isCluster { // a robots.txt may redirect to another worker's host
		v = c.visitAt(e.Offset)
	}
	if v == nil || v.Purpose != journal.Robots || !v.SetsLinks() || v.Status/100 == 3 {
		return
	}
	origins := []string{v.For}
	if v.URL.Target() == "/robots.txt" {
		origins = append(origins, v.URL.Origin())
	}
	for _, origin := range origins {
		delete(c.entries, origin)
		if len(v.Robots) > 0 {
			c.entries[origin] = e.Offset
		}
	}
}

func (c *ccBot) visitAt(offset int64) *journal.Visit {
	e, err := c.journal.At(offset)
	c.err = cmp.Or(c.err, err)
	return e.AnyVisit()
}

// isForbidden goes by the group for CCBot or, as that crawler does if there is none, for all.
func (c *ccBot) isForbidden(u parser.URL) bool {
	entry, ok := c.entries[u.Origin()]
	if !ok {
		return false
	}
	robots, ok := c.parsed.Get(entry)
	if !ok {
		v := c.visitAt(entry)
		if v == nil {
			return false
		}
		robots = parser.ParseRobots(v.Robots, "CCBot")
		c.parsed.Add(entry, robots)
	}
	return !robots.Check(u).Allowed
}
