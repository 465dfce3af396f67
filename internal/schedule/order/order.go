// Package order decides which URLs are fetched first. Each discovery order is one file,
// and one line in [New].
package order

import (
	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Bands is how many priority bands an order spreads its URLs over.
const Bands = 200

// Order is one way to rank the URLs that wait for a first visit.
type Order interface {
	// Band places a URL below [Bands]: lower goes first.
	Band(key uint64, label frontier.Label) uint8
	// Rescore returns a URL's priority once a link to it is taken into account.
	Rescore(s Score, link Link) (priority uint16)
	// Reassess returns the priority of a URL that has come to the head of its queue, by what has
	// been learnt since it was queued. An order that does not learn reports false.
	Reassess(link Link) (priority uint16, ok bool)
	// Share returns the rank that each of a page's links inherits.
	Share(v *journal.Visit, own Score) float64
	// Visited learns of a page's first answer, before its links are offered. salt differs for each.
	Visited(v *journal.Visit, own Score, salt uint64)
	// Describe says what a priority means.
	Describe(priority uint16) Priority
	// CountsLinks reports whether a repeated link to a URL can raise it.
	CountsLinks() bool
	// HasFavourites reports whether some hosts deserve more of a budget than others.
	HasFavourites() bool
	// PayingBands returns how many of the first bands hold only URLs that are known to be worth their request.
	PayingBands() uint8
}

// New returns the order that a valid config names.
func New(c *config.Discovery, crawl Crawl, learner *focus.Learner) Order {
	switch c.Order {
	case "depth-first":
		return depthFirst{}
	case "random":
		return random{seed: uint64(c.RandomSeed)}
	case "in-degree":
		return inDegree{}
	case "pagerank":
		return pageRank{crawl: crawl}
	case "best-first":
		return bestFirst{learner: learner}
	}
	return breadthFirst{}
}

// Link is what an order is told of a URL that has been offered.
type Link struct {
	URL        parser.URL
	Key        uint64
	Features   focus.Features
	Rank       float64 // that it inherits
	IsSeed     bool
	IsExample  bool
	IsNew      bool // the link is being counted for the first time
	IsExternal bool // it comes from another site
	Salt       uint64
}

// Priority describes a URL's priority for people.
type Priority struct {
	Rank    float64 `json:"rank,omitempty"`    // under the pagerank order
	Promise float64 `json:"promise,omitempty"` // under best-first, the chance that it is on the topic
}

// plain is all but the bands of an order that keeps no priorities.
type plain struct{}

func (plain) Rescore(Score, Link) uint16            { return 0 }
func (plain) Reassess(Link) (uint16, bool)          { return 0, false }
func (plain) Share(*journal.Visit, Score) float64   { return 0 }
func (plain) Visited(*journal.Visit, Score, uint64) {}
func (plain) Describe(uint16) Priority              { return Priority{} }
func (plain) CountsLinks() bool                     { return false }
func (plain) HasFavourites() bool                   { return true }
