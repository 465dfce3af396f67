package ledger

import (
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Two hosts are mirrors once this many pages, and this share of the smaller one's,
// agree in all three ways. Content alone would take in syndicated articles and licence
// texts; paths and links alone, any two sites made with the same software.
const (
	mirrorPages = 8
	mirrorShare = 0.6
)

// Mirror is the evidence that two hosts replicate each other.
type Mirror struct {
	Original string `cbor:"1,keyasint" json:"original"` // the one nearer the seeds, or met first
	Copy     string `cbor:"2,keyasint" json:"copy"`
	// Each count is of the pages in the one before that also have the same path, but for
	// a prefix; and that also link to the same pages of their own host.
	SameContent int64           `cbor:"3,keyasint" json:"same_content"`
	SamePath    int64           `cbor:"4,keyasint" json:"same_path"`
	SameLinks   int64           `cbor:"5,keyasint" json:"same_links"`
	Samples     [][2]parser.URL `cbor:"6,keyasint" json:"samples"`
}

// Mirrors yields the pairs of hosts found to be mirrors.
func (l *Ledger) Mirrors() iter.Seq[Mirror] {
	return func(yield func(Mirror) bool) {
		for _, m := range l.mirrors.Scan("") {
			if m.Copy != "" && !yield(m) {
				return
			}
		}
	}
}

// findTwin marks a page's first answer as a duplicate or near-duplicate, if it is one.
func (l *Ledger) findTwin(v *journal.Visit, offset int64, page *Page) {
	var twin int64
	if v.Original != nil {
		twin = v.Original.Entry
	} else if near, ok := l.sketches.Add(v.Sketch, offset); ok {
		twin, page.NearDuplicateOf = near, near
		l.totals.NearDuplicates++
	}
	if twin != 0 && v.Text != 0 {
		l.compareHosts(l.Visit(twin), v)
	}
}

// compareHosts counts two pages with the same content as evidence on their hosts.
func (l *Ledger) compareHosts(earlier, later *journal.Visit) {
	a, b := earlier.URL.Host(), later.URL.Host()
	if a == b || earlier.URL.Target() == "/" { // thousands of parked hosts share one home page
		return
	}
	m := l.mirrors.Edit(min(a, b) + " " + max(a, b))
	m.SameContent++
	if pathA, pathB := earlier.URL.Target(), later.URL.Target(); !strings.HasSuffix(pathA, pathB) && !strings.HasSuffix(pathB, pathA) && tail(pathA, 2) != tail(pathB, 2) {
		return
	}
	m.SamePath++
	if linkShape(earlier) != linkShape(later) {
		return
	}
	m.SameLinks++
	if len(m.Samples) < keptSamples {
		m.Samples = append(m.Samples, [2]parser.URL{earlier.URL, later.URL})
	}

	hostA, hostB := l.hosts.Get(a), l.hosts.Get(b)
	if m.Copy != "" || m.SameLinks < mirrorPages || float64(m.SameLinks) < mirrorShare*float64(min(hostA.Pages, hostB.Pages)) {
		return
	}
	if hostB.FirstHop < hostA.FirstHop || hostB.FirstHop == hostA.FirstHop && hostB.FirstEntry < hostA.FirstEntry {
		a, b = b, a
	}
	m.Original, m.Copy = strings.Clone(a), strings.Clone(b)
	l.hosts.Edit(b).CopyOf = m.Original
	l.totals.Mirrors++
	l.wake(b)
}

// tail returns the last segments of a path.
func tail(path string, segments int) string {
	start := len(strings.TrimSuffix(path, "/"))
	for ; segments > 0 && start > 0; segments-- {
		start = max(strings.LastIndexByte(path[:start], '/'), 0)
	}
	return path[start:]
}

// linkShape hashes the names of the pages on its own host, the home page aside, that a page links to.
func linkShape(v *journal.Visit) (shape uint64) {
	names := map[string]bool{}
	for _, link := range v.Links {
		if link.Kind == parser.Anchor && link.URL.Host() == v.URL.Host() && !strings.HasSuffix(link.URL.Target(), "/") {
			names[tail(link.URL.Target(), 1)] = true
		}
	}
	for name := range names {
		shape += xxh3.HashString(name)
	}
	return shape
}
