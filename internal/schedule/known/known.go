// Package known keeps a crawl from fetching, at its last hop, the pages that its sources
// already hold. Such a page's links would not be followed, so it could bring nothing new.
//
// A lookup's answers wait here, in memory, as a host's address waits at the gate. One changes
// the crawl's state only when its URL has its turn, and then through a journal entry: a visit
// that was skipped under [Rule] and names the source, or the request itself. So replaying a
// journal, or adopting another worker's, needs no source.
package known

import (
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Rule is the rule under which a known page is not requested.
const Rule = "known"

// Pages is what a crawl knows of which URLs its sources hold. URLs go by the crawl's keys.
type Pages struct {
	skipped *store.Map        // 1 if the URL's latest visit was skipped as known
	holders map[uint64]string // of URLs that wait for their turn; "" if no source holds one
	wanted  []string
}

// NewPages returns the part whose rows are in db.
func NewPages(db *store.DB) *Pages {
	return &Pages{skipped: store.NewMap(db, "known"), holders: map[uint64]string{}}
}

// Check returns why a URL of a host is not to be requested, if it is not. If the URL has
// still to be looked up, ok is false, and [Pages.Wanted] will name the host.
func (p *Pages) Check(host string, key uint64) (refusal scope.Refusal, ok bool) {
	holder, ok := p.holders[key]
	if !ok {
		p.wanted = append(p.wanted, host)
	}
	if holder == "" {
		return scope.Refusal{}, ok
	}
	return scope.Refusal{Rule: Rule, Detail: holder + " holds it, and its links would not be followed"}, true
}

// Wanted returns, once, the hosts that wait for a lookup. One may be there twice.
func (p *Pages) Wanted() (hosts []string) {
	hosts, p.wanted = p.wanted, nil
	return hosts
}

// HasAnswer reports whether a waiting URL has been looked up.
func (p *Pages) HasAnswer(key uint64) bool {
	_, ok := p.holders[key]
	return ok
}

// Answer notes the source that holds a waiting URL, or "".
func (p *Pages) Answer(key uint64, holder string) { p.holders[key] = holder }

// Apply notes a URL's visit.
func (p *Pages) Apply(key uint64, v *journal.Visit) {
	delete(p.holders, key)
	switch {
	case v.Rule == Rule:
		p.skipped.Put(key, 1)
	case p.WasSkipped(key):
		p.skipped.Put(key, 0)
	}
}

// WasSkipped reports whether a URL's latest visit was skipped as known.
func (p *Pages) WasSkipped(key uint64) bool {
	skipped, _ := p.skipped.Get(key)
	return skipped != 0
}
