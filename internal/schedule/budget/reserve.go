package budget

import (
	"maps"
	"time"
)

// reservation is one page, set aside for a host.
type reservation struct {
	isInFlight bool
	until      time.Time // when it lapses between turns; zero if it is for one turn only
}

// IsBooked reports whether all the pages that are left have been set aside.
func (a *Account) IsBooked(now time.Time) bool {
	return a.Reserved() >= min(a.room(a.spending(now)), a.granted()) && a.Spent(now) == ""
}

// Reserved returns how many pages are set aside.
func (a *Account) Reserved() int64 { return int64(len(a.reserved)) }

// Holds reports whether a page is set aside for a host.
func (a *Account) Holds(host string) bool {
	_, ok := a.reserved[host]
	return ok
}

// Reserve sets a page aside for a host's turn, unless it has one. It reports false if none is left.
func (a *Account) Reserve(host string, now time.Time) bool {
	r, ok := a.reserved[host]
	if !ok && a.IsBooked(now) {
		return false
	}
	r.isInFlight = true
	a.reserved[host] = r
	return true
}

// End notes that a host's turn is over. It keeps only a page that it had before that turn.
func (a *Account) End(host string) {
	if r := a.reserved[host]; r.until.IsZero() {
		delete(a.reserved, host)
	} else {
		a.reserved[host] = reservation{until: r.until}
	}
}

// Keep lets a host whose turn has just ended keep its page for the next, until a time.
func (a *Account) Keep(host string, until time.Time) { a.reserved[host] = reservation{until: until} }

// Release takes back the page of a host that is between turns.
func (a *Account) Release(host string) {
	if !a.reserved[host].isInFlight {
		delete(a.reserved, host)
	}
}

// Expire takes back the pages that hosts have not come for in time.
func (a *Account) Expire(now time.Time) {
	maps.DeleteFunc(a.reserved, func(_ string, r reservation) bool { return !r.isInFlight && r.until.Before(now) })
}

// ReleaseAll is [Account.Release] for every host.
func (a *Account) ReleaseAll() {
	maps.DeleteFunc(a.reserved, func(_ string, r reservation) bool { return !r.isInFlight })
}
