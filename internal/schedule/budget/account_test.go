package budget

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestPagesFetchedAndSetAsideNeverPassTheBudget(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		limits := config.Scope{MaxPages: rapid.Int64Range(1, 6).Draw(t, "budget")}
		var spent Spending
		a := NewAccount(&limits, func(time.Time) Spending { return spent })
		now, inFlight := time.Unix(1, 0), map[string]bool{}
		anyHost := rapid.SampledFrom([]string{"a", "b", "c", "d"})
		end := func(then func(host string)) func(*rapid.T) {
			return func(t *rapid.T) {
				if host := anyHost.Draw(t, "host"); inFlight[host] {
					delete(inFlight, host)
					a.End(host)
					then(host)
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"turn": func(t *rapid.T) {
				if host := anyHost.Draw(t, "host"); !inFlight[host] && a.Spent(now) == "" && a.Reserve(host, now) {
					inFlight[host] = true
				}
			},
			"resolved":   end(func(string) {}),
			"robots.txt": end(func(host string) { a.Keep(host, now.Add(time.Minute)) }),
			"page":       end(func(host string) { spent.Pages++; a.Release(host) }),
			"blocked":    func(t *rapid.T) { a.Release(anyHost.Draw(t, "host")) },
			"an hour passes": func(t *rapid.T) {
				now = now.Add(time.Hour)
				a.Expire(now)
				if a.Reserved() != int64(len(inFlight)) {
					t.Fatalf("%d pages are set aside for %v", a.Reserved(), inFlight)
				}
			},
			"": func(t *rapid.T) {
				if spent.Pages+a.Reserved() > limits.MaxPages || a.Reserved() < int64(len(inFlight)) {
					t.Fatalf("%d fetched and %d set aside, with %v in flight", spent.Pages, a.Reserved(), inFlight)
				}
			},
		})
	})
}

func TestPagesLeftGoesByTheTightestBudget(t *testing.T) {
	spent := Spending{Pages: 999, Bytes: 9<<20 + 1, Elapsed: 999 * time.Second}
	for want, limits := range map[int64]config.Scope{
		1:   {MaxPages: 1000, MaxBytes: 1 << 30},
		100: {MaxPages: 5000, MaxBytes: 10 << 20},
		201: {MaxPages: 5000, MaxDuration: config.Duration{Duration: 20 * time.Minute}},
		0:   {MaxPages: 10},
	} {
		if got := NewAccount(&limits, func(time.Time) Spending { return spent }).PagesLeft(time.Time{}); got != want {
			t.Errorf("%d pages left under %+v, want %d", got, limits, want)
		}
	}
}
