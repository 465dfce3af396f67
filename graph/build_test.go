package graph_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func visit(url string, second int64, status int, targets ...string) *journal.Visit {
	v := &journal.Visit{URL: parser.URL(url), Start: time.Unix(second, 0), Status: status}
	for _, target := range targets {
		v.Links = append(v.Links, parser.Link{URL: parser.URL(target)})
	}
	return v
}

func with(v *journal.Visit, change func(*journal.Visit)) *journal.Visit {
	change(v)
	return v
}

func crawlOf(t *testing.T, visits ...*journal.Visit) string {
	dir := folder.Dir(t.TempDir())
	testkit.Must(dir.Lock())()
	file := testkit.Must(journal.OpenAppend(dir.Journal()))
	defer file.Close()
	for _, v := range visits {
		testkit.Must(file.Append(&journal.Entry{Visit: v}))
	}
	return string(dir)
}

// describe gives a line for each node: its name, its state and its successors.
func describe(t *testing.T, source graph.Source) (lines []string) {
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}
	var names []string
	check(source.Nodes(t.Context(), func(n graph.Node) error {
		names, lines = append(names, n.Name), append(lines, n.Name+" "+n.State.String())
		return nil
	}))
	check(source.Edges(t.Context(), func(from, to int64) error { lines[from] += " " + names[to]; return nil }))
	return lines
}

func TestBuild(t *testing.T) {
	const a, b, c = "http://a/", "http://b/", "http://c/"
	robots := func(v *journal.Visit) { v.Purpose = journal.Robots }
	typed := with(visit(a, 1, 200), func(v *journal.Visit) {
		v.Links = journal.Links{{URL: b, Nofollow: true}, {URL: c, Kind: parser.Embed}, {URL: "http://d/", Kind: parser.Listed}, {URL: "http://e/", Kind: parser.Refresh}, {URL: "http://f/", Kind: parser.Variant}}
	})
	type visits = []*journal.Visit
	for name, test := range map[string]struct {
		visits  visits
		options graph.Options
		want    []string
	}{
		"nothing":                   {},
		"repeats and loops":         {visits: visits{visit(a, 1, 200, b, b+"x", a+"y"), visit(a+"y", 1, 200, b)}, want: []string{"a crawled b", "b linked"}},
		"a link vanishes":           {visits: visits{visit(a, 1, 200, b), visit(a, 2, 200, c)}, want: []string{"a crawled c", "c linked"}},
		"out of time order":         {visits: visits{visit(a, 2, 200, c), visit(a, -1, 200, b)}, want: []string{"a crawled c", "c linked"}},
		"the same instant":          {visits: visits{visit(a, 1, 200, c), visit(a, 1, 200, b)}, want: []string{"a crawled b", "b linked"}},
		"failures keep links":       {visits: visits{visit(a, 1, 200, b), visit(a, 2, 304), visit(a, 3, 503, c), visit(a, 4, 0)}, want: []string{"a crawled b", "b linked"}},
		"a page is gone":            {visits: visits{visit(a, 1, 200, b), visit(a, 2, 404)}, want: []string{"a failed"}},
		"one good page":             {visits: visits{visit(a, 1, 500), visit(a+"x", 1, 200, b), visit("https://a/", 1, 0), visit(b, 1, 0)}, want: []string{"a crawled b", "b failed"}},
		"silent, and not linked":    {visits: visits{visit(a, 1, 0), visit(b, 1, 500)}, want: []string{"b failed"}},
		"never requested":           {visits: visits{with(visit(a, 1, 0), func(v *journal.Visit) { v.Rule = "robots" })}},
		"robots.txt":                {visits: visits{with(visit(a+"robots.txt", 1, 301, b, c), robots), with(visit(c+"robots.txt", 1, 0), robots)}, want: []string{"a linked b c", "b linked", "c failed"}},
		"Common Crawl's link types": {visits: visits{typed}, want: []string{"a crawled b c", "b linked", "c linked"}},
		"without nofollow":          {visits{typed}, graph.Options{SkipNofollow: true}, []string{"a crawled c", "c linked"}},
		"chosen types":              {visits{typed}, graph.Options{Kinds: []parser.Kind{parser.Listed}}, []string{"a crawled d", "d linked"}},
		"exact names, in byte order": {
			visits: visits{visit("http://www.a.com:81/", 1, 200, "http://a-b.com/", "http://a.com./", "http://10.0.0.1/", "http://[::1]/", "ftp://x.test/")},
			want:   []string{"10.0.0.1 linked", "[::1] linked", "com.a linked", "com.a-b linked", "com.a.www crawled 10.0.0.1 [::1] com.a com.a-b test.x", "test.x linked"},
		},
		"pages": {
			visits{visit(a, 1, 200, a, a+"x", b, c), visit(a+"x", 1, 302, a), visit(b, 1, 404), with(visit(a+"robots.txt", 1, 404), robots)},
			graph.Options{Level: graph.Page},
			[]string{"http://a/ crawled http://a/x http://b/ http://c/", "http://a/x dropped http://a/", "http://b/ failed", "http://c/ linked"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, describe(t, testkit.Must(graph.Build(t.Context(), crawlOf(t, test.visits...), test.options)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBuildWhileAVisitIsBeingWritten(t *testing.T) {
	dir := crawlOf(t, visit("http://a/", 1, 200), visit("http://b/", 1, 200))
	path := folder.Dir(dir).Journal()
	check(os.Truncate(path, testkit.Must(os.Stat(path)).Size()-3))
	if got := describe(t, testkit.Must(graph.Build(t.Context(), dir, graph.Options{}))); !slices.Equal(got, []string{"a crawled"}) {
		t.Errorf("got %q", got)
	}
}

func TestBuildPastItsMemory(t *testing.T) {
	const pages, links = 60, 60
	url := func(i int) string { return fmt.Sprintf("http://a/%03d/%s", i%(pages+1), strings.Repeat("x", 8000)) }
	var visits []*journal.Visit
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(pages) {
		v := visit(url(i), 1, 200)
		for j := range links {
			v.Links = append(v.Links, parser.Link{URL: parser.URL(url(i + 1 + j))})
		}
		visits = append(visits, v)
	}
	dir := crawlOf(t, visits...)
	if _, err := graph.Build(t.Context(), dir, graph.Options{Level: graph.Page, TempDir: filepath.Join(dir, "absent")}); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("with nowhere to spill: got %v", err)
	}
	built := testkit.Must(graph.Build(t.Context(), dir, graph.Options{Level: graph.Page, TempDir: dir}))
	defer built.Close()
	if s := testkit.Must(graph.Load(t.Context(), built)).Stats(); s.Nodes != pages+1 || s.Arcs != pages*links || s.LargestComponent != pages {
		t.Errorf("got %+v", s)
	}
}

func TestBuildStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := graph.Build(ctx, crawlOf(t, visit("http://a/", 1, 200)), graph.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
