package duplicate

import (
	"cmp"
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

const keptSamples = 3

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

// HostSize is how many pages a host has answered, and where the first of them lies.
type HostSize struct {
	Pages      int64
	FirstHop   uint8
	FirstEntry int64
}

func (h HostSize) comesBefore(other HostSize) bool {
	return cmp.Or(cmp.Compare(h.FirstHop, other.FirstHop), cmp.Compare(h.FirstEntry, other.FirstEntry)) < 0
}

// Mirrors yields the pairs of hosts found to be mirrors.
func (x *Index) Mirrors() iter.Seq[Mirror] {
	return func(yield func(Mirror) bool) {
		for _, m := range x.mirrors.Scan("") {
			if m.Copy != "" && !yield(m) {
				return
			}
		}
	}
}

// compareHosts counts two pages with the same content as evidence on their hosts, and
// returns that evidence when it first suffices.
func (x *Index) compareHosts(earlier, later *journal.Visit, sizeOf func(host string) HostSize) *Mirror {
	a, b := earlier.URL.Host(), later.URL.Host()
	if a == b || earlier.URL.Target() == "/" { // thousands of parked hosts share one home page
		return nil
	}
	m := x.mirrors.Edit(min(a, b) + " " + max(a, b))
	m.SameContent++
	if !arePathsAlike(earlier.URL.Target(), later.URL.Target()) {
		return nil
	}
	m.SamePath++
	if linkShape(earlier) != linkShape(later) {
		return nil
	}
	m.SameLinks++
	if len(m.Samples) < keptSamples {
		m.Samples = append(m.Samples, [2]parser.URL{earlier.URL, later.URL})
	}

	sizeA, sizeB := sizeOf(a), sizeOf(b)
	needed := max(mirrorPages, mirrorShare*float64(min(sizeA.Pages, sizeB.Pages)))
	if m.Copy != "" || float64(m.SameLinks) < needed {
		return nil
	}
	if sizeB.comesBefore(sizeA) {
		a, b = b, a
	}
	m.Original, m.Copy = strings.Clone(a), strings.Clone(b)
	return m
}

func arePathsAlike(a, b string) bool {
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a) || tail(a, 2) == tail(b, 2)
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
