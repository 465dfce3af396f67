package shingle

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// reviewWindow is how many of a site's latest pages show its template, and have their marks reviewed.
const reviewWindow = 4096

// A Mark says which earlier page one repeats, by their ids. It withdraws an earlier mark if Original is zero.
type Mark struct{ Page, Original int64 }

// Index finds near-duplicates. Only a site's later pages show how much of its first ones is template,
// so it reviews a site's marks as that grows. It is for the state's writing goroutine alone.
type Index struct {
	catalog   *catalog
	originals *store.Map // page numbers, by those of their copies
	templates *store.Cache[template]
	unsettled store.Table[bool] // the sites with suspects since their last review

	census          census
	page, candidate Sketch // buffers
}

// NewIndex returns the index stored in db.
func NewIndex(db *store.DB) *Index {
	return &Index{
		catalog:   newCatalog(db),
		originals: store.NewMap(db, "sketch-marks"),
		templates: store.NewCache[template](db, "templates", 500),
		unsettled: store.NewTable[bool](db, "unsettled"),
		census:    census{titles: map[label]bool{}},
	}
}

// Add indexes the page with sketch s, and returns the marks that change with it, its own
// last. Sketches of the first layout cannot be compared, and are left out.
func (x *Index) Add(s Sketch, id int64) (changes []Mark) {
	if !s.isCurrent() {
		return nil
	}
	x.catalog.load()
	site := s.site()
	keys := s.keys(x.templateOf(site))
	if isReviewDue(x.catalog.pagesOf(site) + 1) {
		x.census.add(s)
		changes = x.review(site)
	}
	number := x.catalog.last + 1
	original, isSuspect := x.match(s, number, x.catalog.find(keys))
	x.catalog.add(s, id, keys, isSuspect)
	if isSuspect {
		x.unsettled.Put(store.Key(site), new(true))
	}
	return x.mark(changes, number, original)
}

// isReviewDue is true of a site's pages 2, 3, 4, 6, 8, 12, 16 and so on, up to every half window.
// So a page is read three or four times in all.
func isReviewDue(ordinal uint32) bool {
	return ordinal > 1 && ordinal%min(uint32(1)<<(bits.Len32(ordinal)-2), reviewWindow/2) == 0
}

// Settle reviews every site that has had a suspect since its last review, and returns the marks that change.
func (x *Index) Settle() (changes []Mark) {
	var sites []uint64
	for key := range x.unsettled.Scan("") {
		sites = append(sites, binary.BigEndian.Uint64([]byte(key)))
	}
	for _, site := range sites {
		x.catalog.load()
		changes = append(changes, x.review(site)...)
	}
	return changes
}

// review finds a site's template anew, and judges its suspects by that.
func (x *Index) review(site uint64) (changes []Mark) {
	pages := x.catalog.latest(site, reviewWindow)
	for _, number := range pages {
		x.catalog.lend(number, func(_ int64, s Sketch) { x.census.add(s) })
	}
	template := x.templates.Edit(store.Key(site))
	*template = x.census.template()

	hasSuspects := false
	for _, number := range pages {
		if x.catalog.card(number).isSuspect() {
			hasSuspects = true
			changes = x.judgeAgain(changes, number, template)
		}
	}
	if hasSuspects || len(pages) == 0 {
		x.unsettled.Delete(store.Key(site))
	}
	return changes
}

func (x *Index) judgeAgain(changes []Mark, number pageNumber, of *template) []Mark {
	if x.page = x.catalog.read(number, x.page); !x.page.isCurrent() {
		return changes
	}
	candidates := x.catalog.find(x.page.keys(of))
	if before := x.originalOf(number); before != 0 {
		if x.catalog.card(before) == nil { // out of reach, so the mark stands
			return changes
		}
		candidates = append(candidates, before)
	}
	original, _ := x.match(x.page, number, candidates)
	return x.mark(changes, number, original)
}

// match returns the earlier candidate that a page most nearly repeats, or zero. A copy is no
// original, or a chain of small edits could lead anywhere: its own original stands in for it.
func (x *Index) match(s Sketch, number pageNumber, candidates []pageNumber) (original pageNumber, isSuspect bool) {
	candidates = slices.DeleteFunc(candidates, func(other pageNumber) bool { return other >= number })
	for i, earlier := range candidates {
		if source := x.originalOf(earlier); source != 0 {
			candidates[i], isSuspect = source, true
		}
	}
	slices.Sort(candidates)
	var best float64
	for _, earlier := range slices.Compact(candidates) {
		if x.candidate = x.catalog.read(earlier, x.candidate); !x.candidate.isCurrent() {
			continue
		}
		c := compare(s, x.candidate, [2]*template{x.templateOf(s.site()), x.templateOf(x.candidate.site())})
		if nearness := c.nearness(); nearness > best {
			best, original = nearness, earlier
		}
		isSuspect = isSuspect || best > 0 || c.mayBeNear()
	}
	return original, isSuspect
}

// mark appends a page's mark to changes, if it is one.
func (x *Index) mark(changes []Mark, number, original pageNumber) []Mark {
	if original == x.originalOf(number) {
		return changes
	}
	x.originals.Put(uint64(number), int64(original))
	return append(changes, Mark{Page: x.catalog.idOf(number), Original: x.catalog.idOf(original)})
}

func (x *Index) originalOf(number pageNumber) pageNumber {
	original, _ := x.originals.Get(uint64(number))
	return pageNumber(original)
}

func (x *Index) templateOf(site uint64) *template { return x.templates.Get(store.Key(site)) }
