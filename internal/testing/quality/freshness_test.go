//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const day = 24 * time.Hour

// changingWeb has pages that change at random, each at a rate of its own.
type changingWeb struct {
	began   time.Time
	rates   []float64         // per day
	changes [][]time.Duration // since it began
	clicks  []float64

	mu     sync.Mutex
	served []time.Duration // when each page last was
}

// lifetimes are ways to draw a page's mean days between changes.
func lifetimes() map[string]func(*rand.Rand) float64 {
	return map[string]func(*rand.Rand) float64{
		"hours to a year":               func(r *rand.Rand) float64 { return math.Pow(10, 4*r.Float64()-1.5) },
		"hourly, twice a week or still": func(r *rand.Rand) float64 { return []float64{1.0 / 24, 3.5, 1000}[r.IntN(3)] },
		"mostly still": func(r *rand.Rand) float64 {
			if r.IntN(10) < 7 {
				return 1000
			}
			return math.Pow(10, 2*r.Float64()-0.5)
		},
	}
}

func newChangingWeb(lifetime func(*rand.Rand) float64, pages, days int) *changingWeb {
	random := simweb.Random("changing")
	w := &changingWeb{began: time.Now(), changes: make([][]time.Duration, pages), served: make([]time.Duration, pages)}
	for i := range pages {
		mean := lifetime(random)
		for at := random.ExpFloat64() * mean; at < float64(days+1); at += random.ExpFloat64() * mean {
			w.changes[i] = append(w.changes[i], time.Duration(at*float64(day)))
		}
		w.rates, w.clicks = append(w.rates, 1/mean), append(w.clicks, math.Floor(1000/float64(1+random.IntN(pages))))
	}
	return w
}

// changesSince returns how often a page is expected to have changed.
func (w *changingWeb) changesSince(page int, at time.Duration) float64 {
	return w.rates[page] * float64(time.Since(w.began)-at) / float64(day)
}

func (w *changingWeb) url(page int) string {
	return fmt.Sprintf("http://host%d.example/%d", page%4, page)
}

func (w *changingWeb) page(r *http.Request) string {
	n := number(r.URL.Path)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.served[n] = time.Since(w.began)
	version, _ := slices.BinarySearch(w.changes[n], w.served[n])
	return simweb.HTML(fmt.Sprint(n, " ", version), w.url(n/2), w.url(n/5))
}

// freshness is the share of pages, and of clicks, whose copy is current, and the first as
// status estimates it.
type freshness struct{ pages, clicks, estimate float64 }

// live calls refresh once a day. Past the first third of the days, which are for learning,
// it measures the copies midway between two passes. A copy counts by its chance of being
// current, from the true rate, which varies less than whether it is.
func (w *changingWeb) live(days int, refresh func(), estimate func() float64) (f freshness) {
	var allClicks float64
	for _, clicks := range w.clicks {
		allClicks += clicks
	}
	for d := range days {
		time.Sleep(time.Until(w.began.Add(time.Duration(d)*day + day/2)))
		if d >= days/3 {
			f.estimate += estimate()
			w.mu.Lock()
			for n, at := range w.served {
				chance := math.Exp(-w.changesSince(n, at))
				f.pages, f.clicks = f.pages+chance/float64(len(w.served)), f.clicks+chance*w.clicks[n]/allClicks
			}
			w.mu.Unlock()
		}
		time.Sleep(day / 2)
		refresh()
	}
	measured := float64(days - days/3)
	return freshness{f.pages / measured, f.clicks / measured, f.estimate / measured}
}

// revisitBest stands for a crawler that has been told every page's rate.
func (w *changingWeb) revisitBest(budget int) {
	now, pages := time.Since(w.began), simweb.Random("").Perm(len(w.rates))
	gain := func(n int) float64 {
		x := w.changesSince(n, w.served[n])
		return (1 - (1+x)*math.Exp(-x)) / w.rates[n]
	}
	slices.SortFunc(pages, func(a, b int) int { return cmp.Compare(gain(b), gain(a)) })
	for _, n := range pages[:budget] {
		w.served[n] = now
	}
}

// crawl fetches every page, and then revisits so many each day in the given order.
func (w *changingWeb) crawl(t *testing.T, c *crawltest.Crawl, order string, days, budget int) freshness {
	var clicks strings.Builder
	serve(c, "*.example", w.page)
	for n := range w.rates {
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, w.url(n))
		fmt.Fprintf(&clicks, "%s,%g\n", w.url(n), w.clicks[n])
	}
	c.Config.Refresh.Order, c.Config.Politeness.HostDelay.Duration, c.Config.Politeness.IPDelay.Duration = order, 0, 0
	if order == "feedback" {
		c.Config.Refresh.Feedback = filepath.Join(t.TempDir(), "clicks.csv")
		if err := os.WriteFile(c.Config.Refresh.Feedback, []byte(clicks.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	c.Run()
	c.Options.Refresh = &crawl.Refresh{Budget: budget}
	f := w.live(days, func() { c.Run() }, func() (estimate float64) {
		c.Inspect(func(l *ledger.View) { estimate = l.Quality(time.Now()).Freshness })
		return estimate
	})
	if got, want := len(c.Requested()), len(w.rates)+days*budget; got != want {
		t.Errorf("%d requests, on a budget of %d", got, want)
	}
	return f
}

func TestRefreshOrders(t *testing.T) {
	add := table(t, "pages change\torder\tfreshness\tweighted by clicks\tas status estimated it")
	pages, days, orders := size(90, 450), size(12, 45), []string{"longevity", "age", "random", "feedback", "pagerank"}[:size(4, 5)]
	for name, lifetime := range sorted(lifetimes()) {
		if !isBench() && name != "mostly still" { // where a few pages and days are enough to tell
			continue
		}
		results := map[string]freshness{}
		for _, order := range orders {
			simulate(t, name+" "+order, func(t *testing.T, c *crawltest.Crawl) {
				f := newChangingWeb(lifetime, pages, days).crawl(t, c, order, days, pages/3)
				add("%s\t%s\t%.3f\t%.3f\t%.3f", name, order, f.pages, f.clicks, f.estimate)
				results[order] = f
				// Until a page has been watched for two weeks, the estimate takes it for livelier than most are.
				mostUnder := float64(size(16, 5)) / 100
				if f.estimate > f.pages+0.05 || f.estimate < f.pages-mostUnder {
					t.Errorf("status estimated a freshness of %.3f, and it was %.3f", f.estimate, f.pages)
				}
			})
		}
		synctest.Test(t, func(*testing.T) {
			w := newChangingWeb(lifetime, pages, days)
			f := w.live(days, func() { w.revisitBest(pages / 3) }, func() float64 { return 0 })
			add("%s\t(the true rates known)\t%.3f\t%.3f\t", name, f.pages, f.clicks)
		})
		if longevity := results["longevity"].pages; longevity <= results["age"].pages || longevity <= results["random"].pages || results["feedback"].clicks <= results["age"].clicks {
			t.Errorf("%s: longevity must keep the most pages fresh, and feedback more clicks than age: %+v", name, results)
		}
	}
}
