package trap

import (
	"iter"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

const keptSamples = 3

// Trap is a pattern of URLs that has been stopped.
type Trap struct {
	// Name is the site and pattern, which `control allow` and traps.allow take.
	Name string `cbor:"1,keyasint" json:"name"`
	// Rule is view, rewrite, yield, sprouting-hosts, nested-sitemaps, site-budget, or a rule on the URL alone.
	Rule     string       `cbor:"2,keyasint" json:"rule"`
	URLs     int64        `cbor:"3,keyasint" json:"urls"` // that it keeps out
	Samples  []parser.URL `cbor:"4,keyasint" json:"samples"`
	Since    time.Time    `cbor:"5,keyasint" json:"since"`
	Evidence string       `cbor:"6,keyasint,omitempty" json:"evidence,omitempty"` // for what was learnt
	Allowed  bool         `cbor:"-" json:"allowed"`
}

// isInForce is false once a trap has given back all of its URLs. A budget keeps its URLs queued.
func (t *Trap) isInForce() bool { return t.URLs > 0 || t.Rule == budgetRule }

// Kept is a URL that a trap keeps out, with what it takes to queue it again.
type Kept struct {
	URL        parser.URL `cbor:"1,keyasint"`
	Provenance uint32     `cbor:"2,keyasint,omitempty"`
}

func keptKey(name string, key uint64) string { return name + "\x00" + store.Key(key) }

// Record counts a URL that a match keeps out, and reports whether its trap is a new one.
func (g *Guard) Record(item frontier.Item, m Match, now time.Time) (isNew bool) {
	site := g.siteNames.Of(item.URL.Host())
	name := Name(site, m.Pattern)
	t := g.traps.Edit(name)
	isNew = !t.isInForce()
	if isNew {
		*t = Trap{Name: name, Since: now}
	}
	t.Rule = m.Rule
	t.Evidence = m.Evidence
	if len(t.Samples) < keptSamples {
		t.Samples = append(t.Samples, item.URL)
	}
	if m.Rule == budgetRule {
		return isNew
	}
	t.URLs++
	g.keepers.Put(store.Key(item.Key), &name)
	g.kept.Put(keptKey(name, item.Key), &Kept{item.URL, item.Provenance})
	if m.Evidence != "" {
		g.sites.Edit(site).Learnt.KeepBack(m.Pattern)
	}
	return isNew
}

// Keeps reports whether a trap keeps out the URL under key.
func (g *Guard) Keeps(key uint64) bool {
	_, ok := g.keepers.Get(store.Key(key))
	return ok
}

// Release forgets that a trap keeps out the URL under key, and reports whether it was the trap's last.
func (g *Guard) Release(key uint64) (wasLast bool) {
	name, _ := g.keepers.Get(store.Key(key))
	g.keepers.Delete(store.Key(key))
	g.kept.Delete(keptKey(name, key))
	t := g.traps.Edit(name)
	t.URLs--
	return !t.isInForce()
}

func (g *Guard) keptBy(name string) (all []Kept) {
	for _, kept := range g.kept.Scan(name + "\x00") {
		all = append(all, kept)
	}
	return all
}

// Traps yields the patterns that are stopped, or would be if they had not been allowed, by name.
func (g *Guard) Traps() iter.Seq[Trap] {
	return func(yield func(Trap) bool) {
		for name, t := range g.traps.Scan("") {
			site, pattern, _ := strings.Cut(name, " ")
			t.Allowed = g.allowed.covers(t.Samples[0], site, pattern)
			if (t.isInForce() || t.Allowed) && !yield(t) {
				return
			}
		}
	}
}
