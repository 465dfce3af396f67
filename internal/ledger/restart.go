package ledger

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// SeedRemoved is the rule for a URL to which only a withdrawn seed led.
const SeedRemoved = "seed-removed"

// restartSeeds withdraws every seed. Hops can only fall, so all are forgotten, and found again
// from the seeds that follow, along the stored links. What that does not reach stays out.
func (l *Ledger) restartSeeds(offset int64) {
	t := &l.totals
	t.SeedSet++
	t.Seeds = 0
	t.SeedEntries = nil
	t.Sources = nil
	t.InLinksWaiting = 0
	l.rules.compiled = nil
	l.queue.Reset()

	isRetrying := t.ReofferAt < t.ReofferEnd && !t.ReoffersOnlyLinks
	t.ReofferAt, t.ReofferEnd = 0, offset
	t.ReoffersOnlyLinks = !isRetrying
}

// isUnreached reports whether a hop says that no seed leads to its URL. Before any restart,
// a folder of the first release may hold it as a true distance.
func (r *rules) isUnreached(hop uint8) bool { return hop == frontier.ResetHop && *r.seedSet > 0 }

// isCloser reports whether hop is an improvement on a label's.
func (r *rules) isCloser(hop, than uint8) bool { return hop < than || r.isUnreached(than) }

func seedRemoved() scope.Refusal {
	return scope.Refusal{Rule: SeedRemoved, Detail: "only a seed that was taken out of the config leads to it"}
}

// reachForms puts back at hop 0 the later forms under which a bare seed has been tried.
func (d *Discovery) reachForms(seed journal.Seed) {
	forms := SeedForms(seed)
	for i, u := range forms[1:] {
		previous, _ := d.pages.Get(forms[i])
		if len(previous.Visits) == 0 || previous.Answered != 0 {
			return
		}
		o := offer{provenance: provenance{Fallback: uint8(i + 2)}, URL: u, source: previous.LastVisit()}
		if !d.route(&o, seed.URL) && d.rules.isUnreached(d.labelOf(u).Hop) {
			d.offerAll(o)
		}
	}
}

// isAbandoned reports whether a restart has left no URL that waits for an origin's robots.txt,
// whose search has been redirected to host.
func (p *Planner) isAbandoned(origin, host string) bool {
	own := parser.URL(origin).Host()
	return p.totals.SeedSet > 0 && !p.router.IsRemote(own, host) && p.queue.Waiting(own) == 0
}

// AddedSeeds yields the seeds that an operator has added by command, which no config names.
func (w *View) AddedSeeds() iter.Seq[journal.Seed] {
	return func(yield func(journal.Seed) bool) {
		for _, offset := range w.totals.Steering.Log {
			c := w.Entry(offset).Control
			if c == nil || c.Action != Add {
				continue
			}
			for _, typed := range c.Targets {
				if seed, err := seeds.Parse(typed); err == nil && !yield(seed) {
					return
				}
			}
		}
	}
}
