package robots

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	maxRedirects = 5                // RFC 9309 §2.3.1.2
	outage       = 15 * time.Minute // waited out once before an origin's URLs are dropped
)

// Outcome is what follows from a step of a search.
type Outcome struct {
	Wake []string // hosts that have something new to do
	// IsRemote says that the search was handed over, and its origin's keeper waits for this answer.
	IsRemote bool
	Problem  string // that the operator should hear of
}

// Pending returns the search that a host is to take a step on, if there is one.
func (c *Cache) Pending(host string) (origin string, next parser.URL, ok bool) {
	origins := c.options.Hosts.Get(host).RobotsRedirects
	if len(origins) == 0 {
		return "", "", false
	}
	return origins[0], c.origins.Get(c.searchRow(origins[0], host)).Next, true
}

// searchRow names the row in which a host follows the search for an origin's robots.txt.
// That is the origin's own, unless the search was handed over.
func (c *Cache) searchRow(origin, host string) string {
	if c.options.IsRemote(parser.URL(origin).Host(), host) {
		return origin + " " + host
	}
	return origin
}

// Apply applies a request for robots.txt, in the entry at offset, to the host that got it.
func (c *Cache) Apply(v *journal.Visit, offset int64, now time.Time) (out Outcome) {
	row := c.searchRow(v.For, v.URL.Host())
	o := c.origins.Edit(row)
	c.options.Hosts.NoteContact(v, o.Attempts)
	if polite.IsInterrupted(v) {
		return out
	}
	if polite.DeservesRetry(v, o.Attempts, c.options.Network.Retries) {
		o.Attempts++
		return out
	}
	if o.Next != "" && !c.options.IsRemote(v.URL.Host(), o.Next.Host()) {
		c.options.Hosts.EndRobotsRedirect(o.Next.Host(), v.For)
	}
	if row == v.For {
		out = c.Advance(v, offset, now)
	} else {
		o.Next, o.Attempts = "", 0
		out.IsRemote = true
	}

	// A search that ends at another origin's own robots.txt has read that one too.
	own := v.URL.Origin()
	if own != v.For && givesOwnRules(v) {
		if other := c.origins.Get(own); other.Next == "" && !c.IsCurrent(other, now) {
			out.Wake = append(out.Wake, c.settle(own, v, offset, now).Wake...)
		}
	}
	return out
}

func givesOwnRules(v *journal.Visit) bool {
	return v.URL.Target() == "/robots.txt" && v.SetsLinks() && !polite.IsFailure(v) && v.Status/100 != 3
}

// Advance takes the search for an origin's robots.txt one step on, by its latest answer.
func (c *Cache) Advance(v *journal.Visit, offset int64, now time.Time) Outcome {
	o := c.origins.Edit(v.For)
	o.Next, o.Attempts = "", 0
	next, ok := v.Redirect()
	if !ok || !next.IsWeb() || o.Redirects >= maxRedirects {
		return c.settle(v.For, v, offset, now)
	}
	o.Next = next
	o.Redirects++
	if host := parser.URL(v.For).Host(); c.options.IsRemote(host, next.Host()) {
		return Outcome{Wake: []string{host}} // whose plan hands the search over
	}
	return c.Redirect(v.For, next)
}

// Redirect gives the next step of the search for an origin's robots.txt to that URL's host.
func (c *Cache) Redirect(origin string, next parser.URL) Outcome {
	c.origins.Edit(c.searchRow(origin, next.Host())).Next = next
	c.options.Hosts.AddRobotsRedirect(next.Host(), origin)
	return Outcome{Wake: []string{next.Host()}}
}

// settle ends a search. Any answer but a transient one gives rules: those in
// its body, or none (§2.3.1.3). After a failure the old rules stand, and without old
// rules nothing is allowed (§2.3.1.4).
func (c *Cache) settle(origin string, v *journal.Visit, offset int64, now time.Time) Outcome {
	o, host := c.origins.Edit(origin), parser.URL(origin).Host()
	o.Checked = now
	o.Redirects, o.Attempts = 0, 0
	o.Problem, o.Cause = "", v.Cause
	out := Outcome{Wake: []string{host}}
	if v.Rule == "" && !polite.IsFailure(v) {
		o.Entry = offset
		c.options.Hosts.SetCrawlDelay(origin, c.parse(v, offset).CrawlDelay)
		return out
	}
	o.Problem = cmp.Or(v.Detail, fmt.Sprint("status ", v.Status))
	// Retries span half a minute, and a server that says "not now" is often down for longer.
	if o.Entry == 0 && v.IsTransient() && !o.WaitedOut {
		o.WaitedOut = true
		o.Checked = time.Time{}
		c.options.Hosts.HoldFor(host, outage)
		out.Problem = origin + "/robots.txt could not be read: " + o.Problem
	}
	return out
}
