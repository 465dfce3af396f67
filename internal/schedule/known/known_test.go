package known_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/schedule/known"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
)

func TestOnlyVisitsChangeWhatIsSkipped(t *testing.T) {
	const held, fresh = 1, 2
	p := known.NewPages(storetest.Open(t))
	if _, ok := p.Check("a.org", held); ok || !slices.Equal(p.Wanted(), []string{"a.org"}) {
		t.Error("a URL passed without a lookup")
	}

	p.Answer(held, "last-month")
	p.Answer(fresh, "")
	if refusal, ok := p.Check("a.org", fresh); !ok || refusal.Rule != "" {
		t.Errorf("a new URL: %+v, %t", refusal, ok)
	}
	refusal, ok := p.Check("a.org", held)
	if !ok || refusal.Rule != known.Rule || !strings.HasPrefix(refusal.Detail, "last-month holds it") || p.WasSkipped(held) || p.Wanted() != nil {
		t.Errorf("a known URL: %+v, %t", refusal, ok)
	}

	p.Apply(held, &journal.Visit{Rule: refusal.Rule})
	if !p.WasSkipped(held) || p.HasAnswer(held) || !p.HasAnswer(fresh) {
		t.Error("the skip did not take the answer's place")
	}
	p.Apply(held, &journal.Visit{Status: 200})
	if p.WasSkipped(held) {
		t.Error("a page that was fetched after all counts as skipped")
	}
}
