// Package robots keeps each origin's robots.txt: the rules in force (cache.go), and the
// search for them through redirects and failures (search.go). Package parser reads the file.
package robots

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/ram"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// RFC 9309 §2.4.
const (
	lifetime   = 24 * time.Hour
	retryAfter = time.Hour // when it could not be read, for good
)

// The rules under which robots.txt keeps a URL out.
const (
	Forbidden   = failure.Disallowed
	Unreachable = failure.Unreachable
)

// Origin is the row of a scheme, host and port: its robots.txt and the search for it.
type Origin struct {
	Entry   int64     `cbor:"1,keyasint,omitempty"` // the visit that gave the rules; 0 if none has
	Checked time.Time `cbor:"2,keyasint,omitzero"`  // when the last search ended
	Problem string    `cbor:"3,keyasint,omitempty"` // why it failed, if it did
	Cause   string    `cbor:"4,keyasint,omitempty"` // set if it failed without any answer

	// A search that was redirected goes on at Next, in a turn of that URL's host.
	Next      parser.URL `cbor:"5,keyasint,omitempty"`
	Redirects uint8      `cbor:"6,keyasint,omitempty"`
	Attempts  uint8      `cbor:"7,keyasint,omitempty"`

	// 8 and 9 were used by earlier releases.

	Spell *failure.Spell `cbor:"40,keyasint,omitempty"`
	// A search that was given a cookie, and then led to some other page, is made a second time.
	MetCookie      bool `cbor:"41,keyasint,omitempty"`
	IsSecondSearch bool `cbor:"42,keyasint,omitempty"`

	TDMRep TDMRep `cbor:"60,keyasint,omitzero"`
}

// Expiry is the times before which searches no longer count. It is stored among a crawl's totals.
type Expiry struct {
	FailuresBefore time.Time `cbor:"18,keyasint"` // one that failed is made again
	RulesBefore    time.Time `cbor:"32,keyasint"` // and one that gave rules
}

// Options are what a cache needs of its crawl.
type Options struct {
	Identity *config.Identity
	Network  *config.Network
	Expiry   *Expiry
	Hosts    *polite.Hosts
	VisitAt  journal.VisitAt
	// IsRemote reports whether a search that leads from one host to another must be handed over.
	IsRemote func(from, to string) bool
}

// Cache is the robots.txt of every origin.
type Cache struct {
	options Options
	origins *store.Cache[Origin]
	parsed  *parsedFiles
}

// NewCache returns the cache in db.
func NewCache(db *store.DB, options Options) *Cache {
	parsed := newParsedFiles(ram.Budget(parsedBudget))
	return &Cache{options, store.NewCache[Origin](db, "origins", polite.Active), parsed}
}

// Reconfigure drops what was parsed for the agent's name.
func (c *Cache) Reconfigure() { c.parsed.clear() }

// Origin returns an origin's row, for reading.
func (c *Cache) Origin(name string) *Origin { return c.origins.Get(name) }

// From yields the origins' rows from a name on.
func (c *Cache) From(name string) iter.Seq2[string, Origin] { return c.origins.From(name) }

// IsCurrent reports whether the last search for an origin's robots.txt still stands.
func (c *Cache) IsCurrent(o *Origin, now time.Time) bool {
	expiry, age := c.options.Expiry, now.Sub(o.Checked)
	if o.Checked.Before(expiry.RulesBefore) {
		return false
	}
	if o.Problem != "" {
		moment := c.options.Hosts.Moment()
		isResting := o.Spell.IsResting(moment, now) || o.Spell == nil && age < retryAfter && o.Checked.After(moment.RunBegan)
		return isResting && o.Checked.After(expiry.FailuresBefore)
	}
	return o.Entry != 0 && age < lifetime
}

// Check returns what the robots.txt in force says about u, and the entry that holds
// that file. Without one, everything is disallowed.
func (c *Cache) Check(u parser.URL) (verdict parser.Verdict, entry int64) {
	entry = c.origins.Get(u.Origin()).Entry
	if entry == 0 {
		return parser.Verdict{}, 0
	}
	return c.rulesAt(entry).Check(u), entry
}

// Refusal is [Cache.Check] as a rule that keeps u out, if one does.
func (c *Cache) Refusal(u parser.URL) scope.Refusal {
	verdict, entry := c.Check(u)
	switch {
	case verdict.Allowed:
		return scope.Refusal{}
	case entry == 0:
		return scope.Refusal{Rule: Unreachable, Detail: "robots.txt could not be read: " + c.origins.Get(u.Origin()).Problem}
	}
	return scope.Refusal{Rule: Forbidden, Detail: fmt.Sprintf("robots.txt line %d: %s", verdict.Line, verdict.Rule)}
}

// Sitemaps returns those that an origin's robots.txt announces.
func (c *Cache) Sitemaps(origin string) journal.Links {
	entry := c.origins.Get(origin).Entry
	if entry == 0 || len(c.rulesAt(entry).Sitemaps) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.options.VisitAt(entry).Links, func(link parser.Link) bool { return link.Kind != parser.Sitemap })
}

func (c *Cache) rulesAt(entry int64) *parser.Robots {
	if rules, ok := c.parsed.get(entry); ok {
		return rules
	}
	return c.parse(c.options.VisitAt(entry), entry)
}

func (c *Cache) parse(v *journal.Visit, entry int64) *parser.Robots {
	rules := parser.ParseRobotsObeying(v.Robots, c.options.Identity.Agent, c.options.Identity.AlsoObey)
	c.parsed.add(entry, rules)
	return rules
}
