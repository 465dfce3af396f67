package ledger

import (
	"iter"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// View answers questions about a crawl, and changes nothing.
type View struct {
	*parts
	log     *Log
	planner *Planner
	budget  *budget.Account
}

// Config returns the config in force.
func (w *View) Config() *config.Config { return &w.rules.Config }

// Totals returns this folder's totals, which share their maps with the ledger.
func (w *View) Totals() *Totals { return &w.totals }

// Counts returns the frontier's totals.
func (w *View) Counts() frontier.Counts { return w.router.Counts() }

// Spent is [budget.Account.Spent].
func (w *View) Spent(now time.Time) string { return w.budget.Spent(now) }

// IsOver is [Planner.IsOver].
func (w *View) IsOver(now time.Time) bool { return w.planner.IsOver(now) }

// Entry is [Log.Entry].
func (w *View) Entry(offset int64) journal.Entry { return w.log.Entry(offset) }

// Visit is [Log.Visit].
func (w *View) Visit(offset int64) *journal.Visit { return w.log.Visit(offset) }

// Key returns the hash under which a URL and its equivalents are known.
func (w *View) Key(u parser.URL) uint64 { return w.rules.key(u) }

// Seeds yields every seed that the crawl has been given, in order.
func (w *View) Seeds() iter.Seq[journal.Seed] {
	return func(yield func(journal.Seed) bool) {
		for _, offset := range w.totals.SeedEntries {
			if seeds := w.Entry(offset).Seeds; seeds != nil {
				for _, seed := range seeds.List {
					if !yield(seed) {
						return
					}
				}
			}
		}
	}
}

// IsSeed reports whether u already stands at hop 0.
func (w *View) IsSeed(u parser.URL) bool {
	label := w.labelOf(u)
	return label.State != frontier.Unknown && label.Hop == 0
}

// SeedRefusal returns the rule that keeps a seed out, if any does.
func (w *View) SeedRefusal(u parser.URL) scope.Refusal {
	return w.rules.checkScope(u, 0, journal.Page, netip.Addr{}) // seeds are spared the guards against traps
}

// Page returns the row of a URL or an equivalent one.
func (w *View) Page(u parser.URL) (pages.Page, bool) { return w.pages.Get(u) }

// Pages yields the rows of one host's pages or, if host is empty, of all.
func (w *View) Pages(host string) iter.Seq[pages.Page] { return w.pages.Of(host) }

// Links returns the links of a page's latest answer.
func (w *View) Links(page *pages.Page) []parser.Link {
	if page.Answered == 0 {
		return nil
	}
	return w.Visit(page.Answered).Links
}

// Rate is [refresh.Tracker.Rate].
func (w *View) Rate(page *pages.Page) float64 { return w.tracker.Rate(page) }

// NextVisit is [refresh.Tracker.NextVisit].
func (w *View) NextVisit(page *pages.Page) time.Time { return w.tracker.NextVisit(page) }

// CanRevisit reports whether a pass may take a page: it is neither waiting nor out of scope.
func (w *View) CanRevisit(page *pages.Page) bool {
	label, host := w.labelOf(page.URL), page.URL.Host()
	isSettled := label.State == frontier.Done || label.State == frontier.Failed
	return isSettled && w.router.Serves(host) && w.rules.checkScope(page.URL, label.Hop, page.Purpose, w.Host(host).Addr).Rule == ""
}

// Robots is [robots.Cache.Check].
func (w *View) Robots(u parser.URL) (verdict parser.Verdict, entry int64) { return w.robots.Check(u) }

// Traps yields the stopped patterns, by name.
func (w *View) Traps() iter.Seq[trap.Trap] { return w.guard.Traps() }

// Mirrors yields the pairs of hosts found to be mirrors.
func (w *View) Mirrors() iter.Seq[duplicate.Mirror] { return w.duplicates.Mirrors() }

// Host returns a host's row. It is zero if the host has not been tried.
func (w *View) Host(name string) *polite.Host { return w.hosts.Get(name) }

// Hosts yields every host that has had a URL queued, with how many still wait.
func (w *View) Hosts() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for name := range w.queue.AllHosts() {
			if !yield(name, w.Waiting(name)) {
				return
			}
		}
	}
}

// Waiting returns how many of a host's URLs are queued or due for this process to fetch.
func (w *View) Waiting(host string) int64 {
	if !w.router.Serves(host) {
		return 0
	}
	return w.queue.Waiting(host)
}

// Turns returns how many of those, and of the pages in its unread sitemaps, its own budgets
// leave room for, and the key of the budget that holds back the rest. Revisits are outside the budgets.
func (w *View) Turns(host string) (turns int64, budget string) {
	turns = w.Waiting(host)
	if turns == 0 {
		return 0, ""
	}
	if w.Counts().Due > 0 {
		if _, _, isDue := w.queue.Head(host, frontier.Due); isDue {
			return turns, ""
		}
	}
	turns += w.listings.Unread(host)
	if left := w.guard.PagesLeft(parser.URL("https://" + host + "/")); left < turns {
		turns, budget = left, "traps.site_budget"
	}
	limit := w.rules.Scope.MaxPagesPerHost
	if left := max(0, limit-w.Host(host).Pages); limit > 0 && left < turns {
		return left, "scope.max_pages_per_host"
	}
	return turns, budget
}

// Score describes a URL's label for people.
type Score struct {
	InDegree int `json:"in_degree"` // pages that linked to it before its first visit, up to 63
	order.Priority
	Suspect bool `json:"suspect,omitempty"` // no page with something new links to it in words of its own
	Band    int  `json:"band"`              // lower goes first
}

// Score returns the score in the label of the URL under key.
func (w *View) Score(key uint64, label frontier.Label) Score {
	s := order.ScoreOf(label)
	return Score{int(s.InLinks), w.queue.order.Describe(s.Priority), s.IsSuspect, int(w.queue.band(key, label))}
}
