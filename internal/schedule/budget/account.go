// Package budget holds a crawl to the budgets in its scope.
package budget

import (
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

// Account is what a crawl has spent, and what it has set aside for requests in flight.
type Account struct {
	limits   *config.Scope
	spending func(now time.Time) Spending
	reserved int64
}

// NewAccount returns the account of a crawl that has spent what spending says.
func NewAccount(limits *config.Scope, spending func(now time.Time) Spending) *Account {
	return &Account{limits: limits, spending: spending}
}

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

// Reserve sets a page aside for a request in flight.
func (a *Account) Reserve() { a.reserved++ }

// Release undoes [Account.Reserve], when the request has ended.
func (a *Account) Release() { a.reserved-- }

// Reserved returns how many pages are set aside.
func (a *Account) Reserved() int64 { return a.reserved }

// IsBooked reports whether the requests in flight may take all the pages that are left.
func (a *Account) IsBooked(now time.Time) bool {
	return a.limits.MaxPages > 0 && a.reserved > 0 && a.spending(now).Pages+a.reserved >= a.limits.MaxPages
}
