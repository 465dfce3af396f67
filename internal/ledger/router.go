package ledger

import (
	"errors"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Router joins a ledger to the others with which it shares a crawl. One that has the
// crawl to itself has a router too, which keeps everything here.
type Router interface {
	// Serves reports whether this process may make requests to a host.
	Serves(host string) bool
	// IsRemote reports whether what one host's pages say of another must be sent there.
	IsRemote(from, to string) bool
	// NotBefore returns the time until which another process may have served a host.
	NotBefore(host string) time.Time

	// SendOffer sends a link to a remote host.
	SendOffer(o journal.Offer)
	// SendRedirect hands the search for a robots.txt over to a remote host.
	SendRedirect(r journal.RobotsRedirect)
	// SendAnswer hands it back.
	SendAnswer(v *journal.Visit)
	// Broadcast marks an entry, before it is recorded, as one for all.
	Broadcast(e *journal.Entry)
	// Stored is told of each visit that this process has just recorded.
	Stored(v *journal.Visit, now time.Time) error
	// Apply is shown each entry before the ledger applies it.
	Apply(e *journal.Entry, offset int64)

	// Counts returns the frontier's totals, for the hosts that are this process's.
	Counts() frontier.Counts
	// Tally returns the one that a host's URLs are counted in.
	Tally(host string) *failure.Tally
	// PeersSpending returns what is to be added to this folder's own.
	PeersSpending() budget.Spending
	// AddPeers makes this folder's totals those of the whole crawl.
	AddPeers(w *Whole, now time.Time)
	// HasAdopted reports whether the ledger holds visits that others made.
	HasAdopted() bool
	// FindPeer returns the one spelling of another worker's name.
	FindPeer(typed string) (string, error)
	// Encode returns the router's state, which is stored with the totals.
	Encode() codec.Raw
}

// Plug returns the router of a ledger that shares its crawl.
type Plug func(Port) Router

// Router returns the ledger's router.
func (l *Ledger) Router() Router { return l.router }

func (l *Ledger) plugIn() { l.router = l.plug(Port{l}) }

// alone is the router of a crawl on one machine.
type alone struct {
	frontier *frontier.Frontier
	tally    *failure.Tally
}

func (alone) Serves(string) bool                     { return true }
func (alone) IsRemote(_, _ string) bool              { return false }
func (alone) NotBefore(string) time.Time             { return time.Time{} }
func (alone) SendOffer(journal.Offer)                {}
func (alone) SendRedirect(journal.RobotsRedirect)    {}
func (alone) SendAnswer(*journal.Visit)              {}
func (alone) Broadcast(*journal.Entry)               {}
func (alone) Stored(*journal.Visit, time.Time) error { return nil }
func (alone) Apply(*journal.Entry, int64)            {}
func (a alone) Counts() frontier.Counts              { return a.frontier.Counts() }
func (a alone) Tally(string) *failure.Tally          { return a.tally }
func (alone) PeersSpending() budget.Spending         { return budget.Spending{} }
func (alone) AddPeers(*Whole, time.Time)             {}
func (alone) HasAdopted() bool                       { return false }
func (alone) Encode() codec.Raw                      { return nil }

func (alone) FindPeer(string) (string, error) {
	return "", errors.New("requeue is for the workers of a cluster")
}
