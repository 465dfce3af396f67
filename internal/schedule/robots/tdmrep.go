package robots

import (
	"net/http"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const maxTDMRepRedirects = 2

// TDMRep is the search for an origin's tdmrep.json. One follows each reading of its robots.txt.
type TDMRep struct {
	Entry int64 `cbor:"1,keyasint,omitempty"` // the visit that gave the file; 0 if there is none
	// After is the entry of the robots.txt after which the last search ended.
	After     int64      `cbor:"2,keyasint,omitempty"`
	Next      parser.URL `cbor:"3,keyasint,omitempty"` // where a redirect led
	Redirects uint8      `cbor:"4,keyasint,omitempty"`
	Attempts  uint8      `cbor:"5,keyasint,omitempty"`
}

// NextTDMRep returns where to ask for an origin's tdmrep.json, if that is due and robots.txt allows it.
func (c *Cache) NextTDMRep(origin string) (u parser.URL, ok bool) {
	o := c.origins.Get(origin)
	if o.TDMRep.After == o.Entry {
		return "", false
	}
	u = o.TDMRep.Next
	if u == "" {
		u = parser.URL(origin + parser.TDMRepPath)
	}
	verdict, _ := c.Check(u)
	return u, verdict.Allowed
}

// applyTDMRep keeps the old file if no answer comes. It follows a redirect only to another
// JSON file of the origin, since many sites send whatever they lack to their home page.
func (c *Cache) applyTDMRep(v *journal.Visit, offset int64) {
	o := c.origins.Edit(v.URL.Origin())
	search := &o.TDMRep
	c.options.Hosts.NoteContact(v, offset, search.Attempts)
	next, isRedirect := v.Redirect()
	isMoved := isRedirect && next.Origin() == v.URL.Origin() && strings.HasSuffix(next.Path(), ".json")
	switch {
	case failure.Classify(v).Owner == failure.Ours:
	case failure.DeservesRetry(v, search.Attempts, c.options.Network.Retries):
		search.Attempts++
	case isMoved && search.Redirects < maxTDMRepRedirects:
		search.Next = next
		search.Redirects++
	case !failure.IsAnswer(v):
		*search = TDMRep{Entry: search.Entry, After: o.Entry}
	case v.Status == http.StatusOK:
		*search = TDMRep{Entry: offset, After: o.Entry}
	default:
		*search = TDMRep{After: o.Entry}
	}
}
