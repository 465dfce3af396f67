package cluster

import (
	"context"
	"errors"
	"maps"
)

// leastDraw is how many pages a worker may draw from the budget before it has shown its pace.
const leastDraw = 16

// grants is how many pages each worker may reach. With the pages of the workers that have
// gone, they never come to more than scope.max_pages: a worker lowers its own limit before
// it lowers its grant, and raises it after.
type grants map[string]int64

// pageUse is a worker's standing with the page budget.
type pageUse struct {
	used   int64 // fetched or set aside
	limit  int64
	wanted int64 // beyond used
}

// trimPages gives up the part of the grant that this worker is too slow to use.
func (m *Member) trimPages(isIdle bool) pageUse {
	u := pageUse{used: m.Pacer.pagesUsed()}
	if !isIdle {
		u.wanted = leastDraw + 4*max(u.used-m.pagesUsed, 0)
	}
	m.Pacer.pageLimit = max(min(m.Pacer.pageLimit, u.used+u.wanted), u.used)
	u.limit, m.pagesUsed = m.Pacer.pageLimit, u.used
	return u
}

// drawPages renews this worker's grant, with no more than a fair share of what is free.
func (m *Member) drawPages(ctx context.Context, h *harvest) error {
	if m.maxPages == 0 {
		return nil
	}
	for {
		last, err := m.grants.last(ctx, "grants")
		if err != nil {
			return err
		}
		all := maps.Collect(maps.All(last.Body))
		taken := map[string]int64{}
		for worker, limit := range all {
			if _, isAlive := m.leases.latest[worker]; !isAlive { // or it has only just joined
				if isAlive, err = m.isAlive(ctx, worker, ""); err != nil {
					return err
				} else if !isAlive {
					delete(all, worker)
					continue
				}
			}
			taken[worker] = limit
		}
		for worker, r := range m.reports.latest {
			taken[worker] = max(taken[worker], r.Body.Totals.Pages)
		}
		free := m.maxPages - h.pages.used
		for worker, pages := range taken {
			if worker != m.worker {
				free -= pages
			}
		}
		workers := int64(max(m.workers, 1))
		limit := max(h.pages.limit, h.pages.used+min(h.pages.wanted, (free+workers-1)/workers))
		all[m.worker] = limit
		if !maps.Equal(all, last.Body) {
			_, err = m.grants.putAfter(ctx, "grants", new(grants(all)), last.Seq)
		}
		if err == nil {
			return m.do(ctx, func() error { m.Pacer.pageLimit = limit; return nil })
		} else if !errors.Is(err, errOvertaken) {
			return err
		}
	}
}
