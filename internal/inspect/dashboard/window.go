package dashboard

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

const usualRows, maxRows = 100, 10_000

// windowOf reads which rows of a list a request wants. A view with several lists gives each an offset of its own.
func windowOf(r *http.Request, offsetName string) (api.Window, error) {
	limit, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(usualRows)))
	if err != nil || limit < 1 || limit > maxRows {
		return api.Window{}, api.BadRequest("limit must be a number from 1 to %d", maxRows)
	}
	offset, err := strconv.ParseUint(cmp.Or(r.FormValue(offsetName), r.FormValue("offset"), "0"), 10, 31)
	if err != nil {
		return api.Window{}, api.BadRequest("offset must be a number from 0")
	}
	return api.Window{Offset: int(offset), Limit: limit}, nil
}

// windowed makes an answer of one that takes a window.
func windowed[T any](offsetName string, answer func(*http.Request, api.Window) (T, error)) func(*http.Request) (T, error) {
	return func(r *http.Request) (none T, err error) {
		window, err := windowOf(r, offsetName)
		if err != nil {
			return none, err
		}
		return answer(r, window)
	}
}

// pager is what the buttons under a list need.
type pager struct {
	api.Window
	Total int
	Field string // of the view's form, that holds the offset
}

func newPager(field string, w api.Window, total int) pager { return pager{w, total, field} }

func (p pager) IsNeeded() bool { return p.Offset > 0 || p.Total > p.Limit }
func (p pager) First() int64   { return int64(min(p.Offset+1, p.Total)) }
func (p pager) Last() int64    { return int64(min(p.Offset+p.Limit, p.Total)) }
func (p pager) Previous() int  { return max(min(p.Offset, p.Total)-p.Limit, 0) }
func (p pager) Next() int      { return p.Offset + p.Limit }
