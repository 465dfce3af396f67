package api

import (
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// keptFetches is how many of a file's latest fetches an explanation has.
const keptFetches = 32

// explainRulesFile explains a URL that was requested for the rules in it, as a robots.txt
// is. No link leads to one and it has no row, so its fetches are sought in the journal.
func (c *Client) explainRulesFile(forms []parser.URL) (why Why, isOne bool, err error) {
	for _, u := range forms {
		why = Why{URL: u}
		var origin string
		for e, err := range locator.Search(c.dir, locator.URL(u)) {
			if err != nil {
				return why, false, err
			}
			if v := e.Visit; v != nil && v.URL == u && v.For != "" {
				why.Visits = append(why.Visits[max(0, len(why.Visits)+1-keptFetches):], visitOf(e))
				origin = v.For
			}
		}
		if len(why.Visits) == 0 {
			continue
		}
		why.Fate, why.Summary = Fetched, "Fetched for the rules of "+origin+"."
		if !why.IsStored() {
			why.Fate = Failed
			why.Summary = "Asked for the rules of " + origin + ", in vain: " + why.Visits[len(why.Visits)-1].Outcome() + "."
		}
		return why, true, nil
	}
	return why, false, nil
}

// IsStored reports whether the archive has an answer of the URL.
func (w Why) IsStored() bool {
	return slices.ContainsFunc(w.Visits, func(v Visit) bool { return v.Offset > 0 })
}
