package robots

import (
	"cmp"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const maxRedirects = 5 // RFC 9309 §2.3.1.2

// Outcome is what follows from a step of a search.
type Outcome struct {
	Wake []string // hosts that have something new to do
	// IsRemote says that the search was handed over, and its origin's keeper waits for this answer.
	IsRemote bool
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
	if v.IsTDMRep {
		c.applyTDMRep(v, offset)
		return out
	}
	row := c.searchRow(v.For, v.URL.Host())
	o := c.origins.Edit(row)
	c.options.Hosts.NoteContact(v, offset, o.Attempts)
	if failure.Classify(v).Owner == failure.Ours {
		return out
	}
	hasFailedBefore := o.Problem != "" && o.Spell != nil // and so gets one try after each rest
	if !hasFailedBefore && failure.DeservesRetry(v, o.Attempts, c.options.Network.Retries) {
		o.Attempts++
		o.Spell = o.Spell.With(v, c.options.Hosts.Moment())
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
	return v.URL.Target() == "/robots.txt" && v.SetsLinks() && failure.IsAnswer(v) && v.Status/100 != 3
}

// Advance takes the search for an origin's robots.txt one step on, by its latest answer.
func (c *Cache) Advance(v *journal.Visit, offset int64, now time.Time) Outcome {
	o := c.origins.Edit(v.For)
	o.Next, o.Attempts = "", 0
	next, ok := v.Redirect()
	o.MetCookie = o.MetCookie || ok && len(v.SetCookies) > 0
	if !ok || !next.IsWeb() || o.Redirects >= maxRedirects {
		// A cookie wall may let us pass, but on to some other page. With its cookie, the file may be had.
		if o.MetCookie && !o.IsSecondSearch && failure.IsAnswer(v) && !givesOwnRules(v) {
			o.Redirects, o.IsSecondSearch = 0, true
			return Outcome{Wake: []string{parser.URL(v.For).Host()}}
		}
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
	o := c.origins.Edit(origin)
	spell := o.Spell
	o.Checked = now
	o.Redirects, o.Attempts = 0, 0
	o.MetCookie, o.IsSecondSearch = false, false
	o.Problem, o.Cause, o.Spell = "", "", nil
	out := Outcome{Wake: []string{parser.URL(origin).Host()}}
	if failure.IsAnswer(v) {
		o.Entry = offset
		c.options.Hosts.SetCrawlDelay(origin, c.parse(v, offset).CrawlDelay)
		return out
	}
	o.Problem = failure.Describe(v)
	if v.Bytes == 0 {
		o.Cause = v.Cause
	}
	if failure.Classify(v).Owner == failure.TheirsForNow {
		o.Spell = spell.With(v, c.options.Hosts.Moment())
	}
	return out
}

// Expire has an origin's robots.txt read again before its next URL, whatever came of the last search.
func (c *Cache) Expire(origin string) {
	if o := c.origins.Get(origin); !o.Checked.IsZero() || o.Spell != nil {
		o = c.origins.Edit(origin)
		o.Checked, o.Problem, o.Spell = time.Time{}, "", nil
	}
}

// IsAwaited reports whether an origin's URLs wait for a robots.txt that could not be read, but may yet be.
func (o *Origin) IsAwaited() bool { return o.Entry == 0 && o.Spell != nil && !o.Spell.IsHopeless() }

// FailedOf returns the cause for which an origin's robots.txt could not be read.
func (o *Origin) FailedOf() string {
	if o.Spell != nil {
		return o.Spell.Cause
	}
	return cmp.Or(o.Cause, Unreachable)
}
