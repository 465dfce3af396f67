package budget

import (
	"math"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
)

// The budgets, by the names of their keys.
const (
	Pages    = "max_pages"
	Bytes    = "max_bytes"
	Duration = "max_duration"
)

// Spending is what the budgets are held against.
type Spending struct {
	Pages, Bytes int64
	Elapsed      time.Duration
}

// Account is what a crawl has spent, and what it has set aside for hosts on their way to a page.
type Account struct {
	limits   *config.Scope
	spending func(now time.Time) Spending
	granted  func() int64
	reserved map[string]reservation // by host
	withheld string
}

// NewAccount returns the account of a crawl that has spent what spending says.
func NewAccount(limits *config.Scope, spending func(now time.Time) Spending) *Account {
	everything := func() int64 { return math.MaxInt64 }
	return &Account{limits: limits, spending: spending, granted: everything, reserved: map[string]reservation{}}
}

// LimitTo makes granted say how many more pages this process may fetch, of a budget that it shares.
func (a *Account) LimitTo(granted func() int64) { a.granted = granted }

// Spending returns what has been spent by now.
func (a *Account) Spending(now time.Time) Spending { return a.spending(now) }

// Spent names a budget that has run out, or returns "".
func (a *Account) Spent(now time.Time) string {
	spent, limits := a.spending(now), a.limits
	switch {
	case limits.MaxBytes > 0 && spent.Bytes >= int64(limits.MaxBytes):
		return Bytes
	case limits.MaxDuration.Duration > 0 && spent.Elapsed >= limits.MaxDuration.Duration:
		return Duration
	case limits.MaxPages > 0 && spent.Pages >= limits.MaxPages:
		return Pages
	}
	return ""
}

// AllowsAssets reports whether assets may be requested: the last pages still get theirs.
func (a *Account) AllowsAssets(now time.Time) bool {
	spent := a.Spent(now)
	return spent == "" || spent == Pages
}

// AllowsDetour reports whether there is time for a request that only leads to pages, as
// for robots.txt or a sitemap, and then for a page, which comes a delay later.
func (a *Account) AllowsDetour(delay time.Duration, now time.Time) bool {
	const answers = 10 * time.Second
	limit := a.limits.MaxDuration.Duration
	if limit == 0 || limit-a.spending(now).Elapsed > min(delay+answers, limit/2) {
		return true
	}
	a.withheld = Duration
	return false
}

// AllowsListing reports whether the crawl may ask for another sitemap or feed, after so many.
func (a *Account) AllowsListing(requested int64) bool {
	if allowsListing(requested, a.limits.MaxPages) {
		return true
	}
	a.withheld = Pages
	return false
}

// Withheld names a budget that has kept a request back without having run out, or returns "".
func (a *Account) Withheld() string { return a.withheld }

// PagesLeft returns about how many more pages the budgets leave room for, at the crawl's pace so far.
func (a *Account) PagesLeft(now time.Time) int64 {
	spent := a.spending(now)
	left := a.room(spent)
	if limit := a.limits.MaxDuration.Duration; limit > 0 {
		pace := float64(spent.Pages) / max(spent.Elapsed.Seconds(), 1)
		left = min(left, int64(pace*(limit-spent.Elapsed).Seconds()))
	}
	return max(left, 0)
}

// room returns the pages that the budgets on size leave.
func (a *Account) room(spent Spending) int64 {
	// The first page is taken to be this heavy, so that a small budget is not promised to
	// many hosts before any has shown what its pages weigh.
	const heavyPage = 1 << 20
	left := int64(math.MaxInt64)
	if a.limits.MaxPages > 0 {
		left = a.limits.MaxPages - spent.Pages
	}
	if a.limits.MaxBytes > 0 {
		usualPage := (spent.Bytes + heavyPage) / (spent.Pages + 1)
		left = min(left, max(1, (int64(a.limits.MaxBytes)-spent.Bytes)/max(usualPage, 1)))
	}
	return left
}
