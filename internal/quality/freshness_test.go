package quality

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

// changingWeb has pages that change at random, from many times a day to almost never.
type changingWeb struct {
	changes [][]time.Time
	clicks  []float64

	mu     sync.Mutex
	served []int // the version of each page that the crawler holds
}

func newChangingWeb(seed, pages int, span time.Duration) *changingWeb {
	random := simweb.Random(fmt.Sprint("changing", seed))
	w := &changingWeb{changes: make([][]time.Time, pages), served: make([]int, pages)}
	for i := range pages {
		mean := math.Pow(10, random.Float64()*float64(4+seed)-1.5) * float64(24*time.Hour)
		for at := random.ExpFloat64() * mean; at < float64(span); at += random.ExpFloat64() * mean {
			w.changes[i] = append(w.changes[i], time.Now().Add(time.Duration(at)))
		}
		w.clicks = append(w.clicks, math.Floor(1000/float64(1+random.IntN(pages))))
	}
	return w
}

func (w *changingWeb) version(page int) int {
	n, _ := slices.BinarySearchFunc(w.changes[page], time.Now(), time.Time.Compare)
	return n
}

func (w *changingWeb) url(page int) string {
	return fmt.Sprintf("http://host%d.example/%d", page%4, page)
}

func (w *changingWeb) page(r *http.Request) string {
	n := number(r.URL.Path)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.served[n] = w.version(n)
	return simweb.HTML(fmt.Sprint(n, " ", w.served[n]), w.url(n/2), w.url(n/5))
}

// fresh returns the share of pages, and of clicks, whose copy is current.
func (w *changingWeb) fresh() (pages, clicks float64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var allClicks float64
	for n, version := range w.served {
		if allClicks += w.clicks[n]; version == w.version(n) {
			pages, clicks = pages+1, clicks+w.clicks[n]
		}
	}
	return pages / float64(len(w.served)), clicks / allClicks
}

func TestRefreshOrders(t *testing.T) {
	add := table(t, "order\tfreshness\tweighted by clicks\tas status estimated it")
	pages, days, webs := size(60, 400), size(24, 90), size(1, 2)
	type result struct{ pages, clicks, estimate float64 }
	results := map[string]*result{}
	for _, order := range []string{"longevity", "age", "random", "pagerank", "feedback"} {
		sum := new(result)
		results[order] = sum
		for seed := range webs {
			simulate(t, fmt.Sprint(order, seed), func(t *testing.T, c *crawltest.Crawl) {
				w, clicks := newChangingWeb(seed, pages, time.Duration(days+2)*24*time.Hour), new(strings.Builder)
				serve(c, "*.example", w.page)
				for n := range pages {
					c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, w.url(n))
					fmt.Fprintf(clicks, "%s,%g\n", w.url(n), w.clicks[n])
				}
				c.Config.Refresh.Order, c.Config.Refresh.Feedback = order, filepath.Join(t.TempDir(), "clicks.csv")
				if err := os.WriteFile(c.Config.Refresh.Feedback, []byte(clicks.String()), 0o666); err != nil {
					t.Fatal(err)
				}
				c.Config.Politeness.HostDelay.Duration, c.Config.Politeness.IPDelay.Duration = 0, 0
				c.Run()
				// Each day a third of the pages is revisited. The first third of the days is for learning.
				c.Options.Refresh = &crawl.Refresh{Budget: pages / 3}
				for day := range days {
					time.Sleep(12 * time.Hour)
					if weight := 1 / float64(webs*(days-days/3)); day >= days/3 {
						byPage, byClick := w.fresh()
						sum.pages, sum.clicks = sum.pages+weight*byPage, sum.clicks+weight*byClick
						inspect(t, c, func(l *ledger.Ledger) { sum.estimate += weight * l.Quality(time.Now()).Freshness })
					}
					time.Sleep(12 * time.Hour)
					c.Run()
				}
				if got, want := len(c.Visits())-4*(days+1), pages+days*(pages/3); got > want {
					t.Errorf("%d visits, on a budget of %d", got, want)
				}
			})
		}
		add("%s\t%.3f\t%.3f\t%.3f", order, sum.pages, sum.clicks, sum.estimate)
	}
	if l, age, random := results["longevity"], results["age"], results["random"]; l.pages <= age.pages || l.pages <= random.pages {
		t.Errorf("longevity kept %.3f fresh, age %.3f and random %.3f", l.pages, age.pages, random.pages)
	}
	if feedback, age := results["feedback"], results["age"]; feedback.clicks <= age.clicks {
		t.Errorf("feedback kept %.3f of the clicks fresh, and age %.3f", feedback.clicks, age.clicks)
	}
	if age := results["age"]; math.Abs(age.estimate-age.pages) > 0.12 {
		t.Errorf("status estimated a freshness of %.3f, and it was %.3f", age.estimate, age.pages)
	}
}
