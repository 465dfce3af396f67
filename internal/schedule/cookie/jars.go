package cookie

import (
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	activeSites = 20_000
	keptBounces = 16
	// mostRetries is how often a site's pages are asked for again in vain, before its wall is taken to be closed to us.
	mostRetries = 5
)

// site is the row of one that has set a cookie or redirected within itself.
type site struct {
	Jar     Jar      `cbor:"1,keyasint,omitempty"`
	Bounces []bounce `cbor:"2,keyasint,omitempty"`
	Retries uint8    `cbor:"3,keyasint,omitempty"` // since one got through
}

// bounce is a page whose redirects have led so far to the URL under Target.
type bounce struct {
	_      struct{} `cbor:",toarray"`
	Entry  int64
	Target uint64
}

// Jars is the cookies of every site.
type Jars struct {
	rows  *store.Cache[site]
	sites scope.Sites
	inUse *bool
}

// NewJars returns the jars in db. inUse is stored by the caller, and spares a crawl without cookies the look-ups.
func NewJars(db *store.DB, inUse *bool) *Jars {
	return &Jars{rows: store.NewCache[site](db, "cookies", activeSites), inUse: inUse}
}

// Field is [Jar.Field] for the jar of u's site.
func (js *Jars) Field(u parser.URL, now time.Time) string {
	if !*js.inUse {
		return ""
	}
	return js.rows.Get(js.sites.Of(u.Host())).Jar.Field(u, now)
}

// Take is [Jar.Set] for a visit.
func (js *Jars) Take(v *journal.Visit) (gained bool) {
	if len(v.SetCookies) == 0 {
		return false
	}
	*js.inUse = true
	return js.edit(v.URL).Jar.Set(v.URL, v.SetCookies, v.End())
}

func (js *Jars) edit(u parser.URL) *site { return js.rows.Edit(js.sites.Of(u.Host())) }

// Bounce notes that the visit in an entry was redirected within u's site, between the URLs under two
// keys. It returns the entries of the pages whose redirects led to that visit, and whether
// others wait at its target already.
func (js *Jars) Bounce(u parser.URL, entry int64, from, to uint64) (before []int64, isCrowded bool) {
	s := js.edit(u)
	for i := range s.Bounces {
		b := &s.Bounces[i]
		switch b.Target {
		case from:
			b.Target = to
			before = append(before, b.Entry)
		case to:
			isCrowded = true
		}
	}
	if len(before) == 0 {
		s.Bounces = append(s.Bounces, bounce{Entry: entry, Target: to})
		s.Bounces = slices.Delete(s.Bounces, 0, max(0, len(s.Bounces)-keptBounces))
	}
	return before, isCrowded
}

// Retry reports whether pages of u's site may be asked for again, and counts it if so.
func (js *Jars) Retry(u parser.URL) bool {
	s := js.edit(u)
	if s.Retries >= mostRetries {
		return false
	}
	s.Retries++
	return true
}

// NotePassage notes that a page that was asked for again has got through.
func (js *Jars) NotePassage(u parser.URL) { js.edit(u).Retries = 0 }
