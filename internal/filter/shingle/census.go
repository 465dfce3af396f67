package shingle

import "slices"

// A census finds a site's template, by counting the pages that have each shingle.
type census struct {
	shingles []shingle
	limits   []shingle      // of each page
	titles   map[label]bool // the rare ones
	counts   []uint16
}

// add counts a page, unless one with the same rare title has been: that is likely to be a copy.
func (c *census) add(s Sketch) {
	if title := s.title(); title.isRare() {
		if c.titles[title] {
			return
		}
		c.titles[title] = true
	}
	c.limits = append(c.limits, s.limit())
	for i := range s.size() {
		c.shingles = append(c.shingles, s.at(i))
	}
}

// template returns what the pages have shown, and empties the census.
func (c *census) template() (t template) {
	const roominess, mostCounts = 16, 1 << 22 // so that few shingles share a count
	size := min(roominess*len(c.shingles), mostCounts)
	c.counts = slices.Grow(c.counts[:0], size)[:size]
	counts := c.counts
	clear(counts)

	slices.Sort(c.limits)
	least := newQuorums(c.limits)
	var found uint64
	for _, s := range c.shingles {
		count := &counts[s.among(size)]
		*count++
		found += bit(*count == least.of(s))
	}
	if found > 0 {
		t.Filter = make([]byte, min(found*bytesPerShingle, maxFilter))
		for _, s := range c.shingles {
			at := s.among(8 * len(t.Filter))
			t.Filter[at/8] |= byte(bit(counts[s.among(size)] >= least.of(s))) << (at % 8)
		}
	}
	if len(c.limits) > 0 {
		t.Limit = c.limits[max(0, len(c.limits)-3)] // of two pages that are compared, and a witness
	}
	c.shingles, c.limits = c.shingles[:0], c.limits[:0]
	clear(c.titles)
	return t
}

// quorums are how many pages make a shingle template, by its first byte and its place. A long
// page's sample ends early, so few pages may be able to show a great shingle. Then half of those will do.
type quorums [256][placeBits + 1]uint16

// newQuorums takes the limits of the pages' samples, in order.
func newQuorums(limits []shingle) (q quorums) {
	ofAll := templatePages(len(limits))
	for first := range q {
		for len(limits) > 0 && int(limits[0]>>24) < first {
			limits = limits[1:]
		}
		often := uint16(min(ofAll, max(3, len(limits)/2)))
		q[first] = [...]uint16{inProse: often, inLinks: min(often, menuPages), inMenus: often, placeBits: often}
	}
	return q
}

func (q *quorums) of(s shingle) uint16 { return q[s>>24][s.place()] }
