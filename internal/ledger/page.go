package ledger

import (
	"iter"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// keptVisits is how many of a page's visits its row points to.
const keptVisits = 32

// Page is the row of a URL whose turn has come. The rest is in the journal.
type Page struct {
	URL      parser.URL      `cbor:"1,keyasint"`
	Visits   []int64         `cbor:"2,keyasint"`           // the entries of the latest visits, oldest first
	Answered int64           `cbor:"3,keyasint,omitempty"` // the entry of the visit whose links stand
	Purpose  journal.Purpose `cbor:"4,keyasint,omitempty"`
	Chain    uint8           `cbor:"5,keyasint,omitempty"`

	NearDuplicateOf int64 `cbor:"6,keyasint,omitempty"` // the entry of an earlier page's visit

	Tried        time.Time      `cbor:"7,keyasint"`
	History      change.History `cbor:"8,keyasint,omitzero"`
	Content      uint64         `cbor:"9,keyasint,omitempty"`  // what a change is judged on
	RateGroup    int8           `cbor:"10,keyasint,omitempty"` // under which it counts towards freshness
	IsHinted     bool           `cbor:"11,keyasint,omitempty"` // a sitemap or feed says that it has changed
	IsDisallowed bool           `cbor:"12,keyasint,omitempty"` // at its last turn

	Worker string `cbor:"20,keyasint,omitempty"` // whose folder has its answer, if not this one
}

// linksEntry returns the entry to offer links from. A home page without an answer
// has none of its own, but still stands for its origin's sitemaps.
func (p *Page) linksEntry() int64 {
	if p.Answered != 0 || len(p.Visits) == 0 {
		return p.Answered
	}
	return p.Visits[len(p.Visits)-1]
}

// Page returns the row of a URL or an equivalent one.
func (l *Ledger) Page(u parser.URL) (Page, bool) { return l.pages.Get(l.pageKey(u)) }

// Pages yields the rows of one host's pages or, if host is empty, of all.
func (l *Ledger) Pages(host string) iter.Seq[Page] {
	return func(yield func(Page) bool) {
		prefix := ""
		if host != "" {
			prefix = hostPrefix(host)
		}
		for _, page := range l.pages.Scan(prefix) {
			if (host == "" || page.URL.Host() == host) && !yield(page) {
				return
			}
		}
	}
}

// pageKey keeps a host's pages together, which makes commits and scans of one host cheap.
func (l *Ledger) pageKey(u parser.URL) string { return hostPrefix(u.Host()) + store.Key(l.Key(u)) }

// hostPrefix ignores www., as an equivalence may.
func hostPrefix(host string) string {
	return store.Key(xxh3.HashString(strings.TrimPrefix(host, "www.")))[:4]
}

// Original returns the stored response that has this payload, or nil. Any goroutine may call it.
func (l *Ledger) Original(digest string) *journal.Original {
	if offset, ok := l.originals.Get(xxh3.HashString(digest)); ok {
		if original := originalOf(l.Visit(offset), offset); original.Digest == digest {
			return original
		}
	}
	return nil
}

func originalOf(v *journal.Visit, offset int64) *journal.Original {
	if v.Original != nil {
		return v.Original
	}
	return &journal.Original{URL: v.URL, Date: v.Start, ID: v.Stored.ResponseID, Digest: v.Digest, Entry: offset}
}

// MayShare reports whether a visit's payload may stand for an equal one, or be stood
// for: it is whole, successful and not empty. Each robots.txt is stored in full, so
// that an audit needs only the records of its own host.
func MayShare(v *journal.Visit) bool {
	const emptyDigest = "3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"
	return v.Status == 200 && v.Truncated == "" && v.Purpose != journal.Robots && v.Digest != emptyDigest
}
