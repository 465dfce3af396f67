package revisit_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl/revisit"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestChoose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, site := crawltest.New(t, "http://a.example/0"), crawltest.Site{}
		var fetched []parser.URL
		for i := range 40 {
			site[fmt.Sprint("/", i)], fetched = crawltest.Page(fmt.Sprint("/", min(i+1, 39))), append(fetched, parser.URL(fmt.Sprint("http://a.example/", i)))
		}
		c.Add("a.example", site)
		c.Config.Scope.MaxHops, c.Config.Refresh.Order = 100, "age"
		c.Run()
		choose := func(q revisit.Query) (urls []parser.URL) {
			q.Scratch = t.TempDir()
			c.Inspect(func(l *ledger.View) {
				var bands []uint8
				for batch, err := range revisit.Choose(l, q) {
					if err != nil {
						t.Fatal(err)
					}
					urls, bands = append(urls, batch.URLs...), append(bands, batch.Band)
				}
				if !slices.IsSorted(bands) || len(urls) > 1 && bands[0] == bands[len(bands)-1] {
					t.Errorf("bands %v", bands)
				}
			})
			return urls
		}
		want := func(what string, got, want []parser.URL) {
			t.Helper()
			if !slices.Equal(got, want) {
				t.Errorf("%s: %s, want %s", what, got, want)
			}
		}
		var due time.Time
		c.Inspect(func(l *ledger.View) { due = revisit.NextDue(l) })
		want("before any is due", choose(revisit.Query{Now: due.Add(-time.Millisecond)}), nil)
		want("when the first is", choose(revisit.Query{Now: due}), fetched[:1])
		want("all", choose(revisit.Query{Now: time.Now(), All: true}), fetched)
		want("the best five", choose(revisit.Query{Now: time.Now(), All: true, Most: 5}), fetched[:5])

		c.Config.Scope.MaxHops, c.Config.Refresh.Order = 19, "random"
		c.Run()
		first, second := choose(revisit.Query{All: true, Pass: 1}), choose(revisit.Query{All: true, Pass: 2})
		want("the same pass again", choose(revisit.Query{All: true, Pass: 1}), first)
		want("those still in scope", slices.Sorted(slices.Values(second)), slices.Sorted(slices.Values(fetched[:20])))
		if slices.Equal(first, second) {
			t.Errorf("two passes have one random order")
		}
	})
}
