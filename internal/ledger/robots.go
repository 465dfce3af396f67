package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// RFC 9309 §2.3.1.2 and §2.4.
const (
	maxRobotsRedirects = 5
	robotsLifetime     = 24 * time.Hour
	robotsRetryAfter   = time.Hour        // when it could not be read
	robotsOutage       = 15 * time.Minute // waited out once before an origin's URLs are dropped
)

// The rules under which robots.txt keeps a URL out.
const (
	robotsRule      = "robots"
	unreachableRule = "robots-unreachable"
)

// origin is the row of a scheme, host and port: its robots.txt and the search for it.
type origin struct {
	Entry   int64     `cbor:"1,keyasint,omitempty"` // the visit that gave the rules; 0 if none has
	Checked time.Time `cbor:"2,keyasint,omitzero"`  // when the last search ended
	Problem string    `cbor:"3,keyasint,omitempty"` // why it failed, if it did
	Cause   string    `cbor:"4,keyasint,omitempty"` // set if it failed without any answer

	// A search that was redirected goes on at Next, as an errand of that URL's host.
	Next      parser.URL `cbor:"5,keyasint,omitempty"`
	Redirects uint8      `cbor:"6,keyasint,omitempty"`
	Attempts  uint8      `cbor:"7,keyasint,omitempty"`

	Cookie string `cbor:"8,keyasint,omitempty"` // without which the origin redirects in a loop

	WaitedOut bool `cbor:"9,keyasint,omitempty"` // it has had its one wait for an outage to pass
}

func (l *Ledger) isCurrent(o *origin, now time.Time) bool {
	if o.Checked.Before(l.totals.RobotsFrom) {
		return false
	}
	if o.Problem != "" {
		return now.Sub(o.Checked) < robotsRetryAfter && o.Checked.After(l.totals.Reconsidered)
	}
	return o.Entry != 0 && now.Sub(o.Checked) < robotsLifetime
}

// Robots returns what the robots.txt in force says about u, and the entry that holds
// that file. Without one, everything is disallowed.
func (l *Ledger) Robots(u parser.URL) (verdict parser.Verdict, entry int64) {
	entry = l.origins.Get(u.Origin()).Entry
	if entry == 0 {
		return parser.Verdict{}, 0
	}
	return l.parsedRobots(entry).Check(u), entry
}

func (l *Ledger) parsedRobots(entry int64) *parser.Robots {
	robots, ok := l.robots.Get(entry)
	if !ok {
		robots = parser.ParseRobots(l.Visit(entry).Robots, l.rules.Identity.Agent)
		l.robots.Add(entry, robots)
	}
	return robots
}

func (l *Ledger) robotsRefusal(u parser.URL) scope.Refusal {
	switch verdict, entry := l.Robots(u); {
	case verdict.Allowed:
		return scope.Refusal{}
	case entry == 0:
		return scope.Refusal{Rule: unreachableRule, Detail: "robots.txt could not be read: " + l.origins.Get(u.Origin()).Problem}
	default:
		return scope.Refusal{Rule: robotsRule, Detail: fmt.Sprintf("robots.txt line %d: %s", verdict.Line, verdict.Rule)}
	}
}

func (l *Ledger) sitemapsOf(name string) journal.Links {
	if entry := l.origins.Get(name).Entry; entry != 0 && len(l.parsedRobots(entry).Sitemaps) > 0 {
		return slices.DeleteFunc(l.Visit(entry).Links, func(link parser.Link) bool { return link.Kind != parser.Sitemap })
	}
	return nil
}

// searchRow names the row in which a host follows the search for an origin's robots.txt.
// That is the origin's own, unless it belongs to another shard.
func (l *Ledger) searchRow(origin, host string) string {
	if l.areApart(parser.URL(origin).Host(), host) {
		return origin + " " + host
	}
	return origin
}

// applyRobots applies a request for robots.txt to the host that got it.
func (l *Ledger) applyRobots(v *journal.Visit, offset int64, now time.Time) {
	row := l.searchRow(v.For, v.URL.Host())
	o := l.origins.Edit(row)
	l.noteContact(v, o.Attempts)
	if isVoid(v) {
		return
	}
	if l.deservesRetry(v, o.Attempts) {
		o.Attempts++
		return
	}
	if o.Next != "" && !l.areApart(v.URL.Host(), o.Next.Host()) {
		l.endErrand(v.For, o.Next.Host())
	}
	if row == v.For {
		l.goOnSearching(v, offset, now)
	} else {
		o.Next, o.Attempts = "", 0
		l.postAnswer(v)
	}

	// A search that ends at another origin's own robots.txt has read that one too.
	if own := v.URL.Origin(); own != v.For && v.URL.Target() == "/robots.txt" && v.SetsLinks() && !isFailure(v) && v.Status/100 != 3 {
		if other := l.origins.Get(own); other.Next == "" && !l.isCurrent(other, now) {
			l.settleRobots(own, v, offset, now)
		}
	}
}

// goOnSearching takes the search for an origin's robots.txt one step on, by its latest answer.
func (l *Ledger) goOnSearching(v *journal.Visit, offset int64, now time.Time) {
	o := l.origins.Edit(v.For)
	o.Next, o.Attempts = "", 0
	next, ok := v.Redirect()
	if !ok || !next.IsWeb() || o.Redirects >= maxRobotsRedirects {
		l.settleRobots(v.For, v, offset, now)
		return
	}
	o.Next, o.Redirects = next, o.Redirects+1
	if l.areApart(parser.URL(v.For).Host(), next.Host()) {
		l.wake(parser.URL(v.For).Host()) // whose plan posts the errand
	} else {
		l.addErrand(v.For, next)
	}
}

func (l *Ledger) addErrand(origin string, next parser.URL) {
	l.origins.Edit(l.searchRow(origin, next.Host())).Next = next
	if host := l.hosts.Edit(next.Host()); !slices.Contains(host.Errands, origin) {
		host.Errands = append(host.Errands, origin)
	}
	l.wake(next.Host())
}

func (l *Ledger) endErrand(origin, name string) {
	host := l.hosts.Edit(name)
	host.Errands = slices.DeleteFunc(host.Errands, func(errand string) bool { return errand == origin })
	if c := l.totals.Cluster; c != nil && len(host.Errands) == 0 {
		delete(c.Errands, name)
	}
}

// settleRobots ends a search. Any answer but a transient one gives rules: those in
// its body, or none (§2.3.1.3). After a failure the old rules stand, and without old
// rules nothing is allowed (§2.3.1.4).
func (l *Ledger) settleRobots(name string, v *journal.Visit, offset int64, now time.Time) {
	o := l.origins.Edit(name)
	hostName := parser.URL(name).Host()
	o.Checked = now
	o.Redirects = 0
	o.Attempts = 0
	o.Problem = ""
	o.Cause = v.Cause
	l.wake(hostName)
	if v.Rule != "" || isFailure(v) {
		o.Problem = v.Detail
		if o.Problem == "" {
			o.Problem = fmt.Sprintf("status %d", v.Status)
		}
		// Retries span half a minute, and a server that says "not now" is often down for longer.
		if o.Entry == 0 && v.IsTransient() && !o.WaitedOut {
			o.WaitedOut, o.Checked = true, time.Time{}
			l.totals.LastError = name + "/robots.txt could not be read: " + o.Problem
			if host := l.hosts.Edit(hostName); host.Hold < robotsOutage {
				host.Hold, host.HoldReason = robotsOutage, "back-off"
			}
		}
		return
	}
	o.Entry = offset
	robots := parser.ParseRobots(v.Robots, l.rules.Identity.Agent)
	l.robots.Add(offset, robots)
	host := l.hosts.Edit(hostName)
	delete(host.CrawlDelays, name)
	if robots.CrawlDelay > 0 {
		if host.CrawlDelays == nil {
			host.CrawlDelays = map[string]time.Duration{}
		}
		host.CrawlDelays[name] = robots.CrawlDelay
	}
}
