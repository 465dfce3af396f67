package ledger

import "github.com/sidecrawl/sidecrawl/parser"

// Listed returns about how many pages the sitemaps of u's origin list. That is not known
// if it announces some, and none has been read from its own host.
func (w *View) Listed(u parser.URL) (pages int64, isKnown bool) {
	pages, isKnown = w.listings.Listed(u.Host())
	return pages, isKnown || len(w.robots.Sitemaps(u.Origin())) == 0
}
