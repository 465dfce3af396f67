package scope

import (
	"iter"
	"net/http"
	"path"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// MovedTo returns where a visit found that a whole site has gone: its home page redirects,
// for good, to another home page. A redirect to a page of another host, such as a profile,
// says nothing about the rest of that host.
func MovedTo(v *journal.Visit) (home parser.URL, ok bool) {
	home, ok = v.Redirect()
	isForGood := v.Status == http.StatusMovedPermanently || v.Status == http.StatusPermanentRedirect
	return home, ok && isForGood && home.IsWeb() && isHome(v.URL) && isHome(home)
}

func isHome(u parser.URL) bool {
	target := strings.ToLower(urlkey.Latest.Strip(u).Target())
	name := strings.TrimSuffix(target, path.Ext(target))
	return target == "/" || u.Query() == "" && name != target && (name == "/index" || name == "/default")
}

// Moves is the home pages to which seeds have moved. Each widens the scope as a seed does.
type Moves struct{ homes store.Table[struct{}] }

// NewMoves returns the moves in db.
func NewMoves(db *store.DB) Moves { return Moves{store.NewTable[struct{}](db, "moved-seeds")} }

// Add adds a home page.
func (m Moves) Add(home parser.URL) { m.homes.Put(string(home), &struct{}{}) }

// All yields the home pages.
func (m Moves) All() iter.Seq[parser.URL] {
	return func(yield func(parser.URL) bool) {
		for home := range m.homes.Scan("") {
			if !yield(parser.URL(home)) {
				return
			}
		}
	}
}
