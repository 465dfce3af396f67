package duplicate_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
	"github.com/sidecrawl/sidecrawl/parser"
)

// crawl is an index with the visits that it has been shown. An entry's offset is its number.
type crawl struct {
	*duplicate.Index
	visits []*journal.Visit
}

func newCrawl(t *testing.T) *crawl {
	c := &crawl{visits: []*journal.Visit{nil}}
	c.Index = duplicate.NewIndex(storetest.Open(t), func(offset int64) *journal.Visit { return c.visits[offset] })
	return c
}

func (c *crawl) store(v journal.Visit) duplicate.Finding {
	v.Stored.ResponseID = "id"
	v.Original = c.Original(&v)
	c.visits = append(c.visits, &v)
	offset := int64(len(c.visits) - 1)
	c.NoteStored(&v, offset)
	return c.Add(&v, offset, func(host string) duplicate.HostSize { return duplicate.HostSize{Pages: 10, FirstHop: uint8(len(host))} })
}

func TestOnlyWholeSuccessfulPayloadsAreShared(t *testing.T) {
	for name, c := range map[string]struct {
		visit journal.Visit
		want  bool
	}{
		"a page":       {journal.Visit{Status: 200, Digest: "D"}, true},
		"an error":     {journal.Visit{Status: 404, Digest: "D"}, false},
		"a part":       {journal.Visit{Status: 200, Digest: "D", Truncated: "length"}, false},
		"robots.txt":   {journal.Visit{Status: 200, Digest: "D", Purpose: journal.Robots}, false},
		"empty bodies": {journal.Visit{Status: 200, Digest: archive.Digest(nil)}, false},
	} {
		index := newCrawl(t)
		index.store(c.visit)
		if got := index.Original(&c.visit) != nil; got != c.want {
			t.Errorf("%s: shared is %t", name, got)
		}
	}
}

func TestAMirrorNeedsTheSameContentPathsAndLinks(t *testing.T) {
	for name, c := range map[string]struct {
		path, link string
		want       []int
	}{
		"a copy":         {"/docs/%d", "/next", []int{7}},
		"under a prefix": {"/pub/docs/%d", "/next", []int{7}},
		"other paths":    {"/story-%d", "/next", nil},
		"other links":    {"/docs/%d", "/elsewhere", nil},
	} {
		index := newCrawl(t)
		page := func(host, path, link string, n int) journal.Visit {
			return journal.Visit{
				URL: parser.URL("http://" + host + fmt.Sprintf(path, n)), Status: 200, Digest: strconv.Itoa(n), Text: 1,
				Links: journal.Links{{URL: parser.URL("http://" + host + link), Kind: parser.Anchor}},
			}
		}
		var foundAt []int
		for n := range 10 {
			index.store(page("farther.test", c.path, c.link, n))
			if m := index.store(page("near.test", "/docs/%d", "/next", n)).Mirror; m != nil && m.Original == "near.test" {
				foundAt = append(foundAt, n)
			}
		}
		if !slices.Equal(foundAt, c.want) || len(slices.Collect(index.Mirrors())) != len(c.want) {
			t.Errorf("%s: found at pages %v, want %v", name, foundAt, c.want)
		}
	}
}
