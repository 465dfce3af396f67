package change

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const day = 24 * time.Hour

// watch returns the history of daily visits to a page that changes once in each lifetime.
func watch(random *rand.Rand, lifetime time.Duration, visits int) (h History) {
	for i := range visits + 1 {
		h.Note(time.Unix(1e9, 0).Add(time.Duration(i)*day), random.ExpFloat64()*float64(lifetime) < float64(day))
	}
	return h
}

func TestRateAllowsForMissedChanges(t *testing.T) {
	for _, lifetime := range []time.Duration{day / 2, day, 10 * day} {
		h := watch(rand.New(rand.NewPCG(1, 1)), lifetime, 3000)
		if got := h.Rate(day) * lifetime.Seconds(); math.Abs(got-1) > 0.15 {
			t.Errorf("a change in %s: the estimate is %.2f of the truth", lifetime, got)
		}
	}
}

func TestAClaimedAgeCountsUntilAChangeIsSeen(t *testing.T) {
	plain, aged := History{Checked: time.Unix(1e9, 0)}, History{Checked: time.Unix(1e9, 0), Claimed: 300 * day}
	if aged.Rate(day) > plain.Rate(day)/100 {
		t.Errorf("rates %g and %g", aged.Rate(day), plain.Rate(day))
	}
	plain.Note(plain.Checked.Add(day), true)
	aged.Note(aged.Checked.Add(day), true)
	if aged.Rate(day) != plain.Rate(day) {
		t.Errorf("after a change, rates %g and %g", aged.Rate(day), plain.Rate(day))
	}
}

func TestInterval(t *testing.T) {
	for lifetime, want := range map[time.Duration]time.Duration{time.Second: time.Hour, 50 * time.Hour: 10 * time.Hour, 200 * time.Hour: 20 * time.Hour, 1e4 * day: day} {
		if got := Interval(1/lifetime.Seconds(), time.Hour, day); got.Round(time.Second) != want {
			t.Errorf("a change in %s: %s, want %s", lifetime, got, want)
		}
	}
}

func TestGainIsGreatestBetweenStillAndRestless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var histories []History
	for i := range 300 {
		histories = append(histories, watch(random, []time.Duration{time.Hour, 4 * day, 1000 * day}[i%3], 20))
	}
	for name, mix := range map[string]*Mix{"fitted": Fit(histories), "flat": Fit(nil)} {
		var gains [3]float64
		for i := range histories {
			gains[i%3] += mix.Gain(&histories[i], 3*day)
		}
		if restless, steady, still := gains[0], gains[1], gains[2]; !(steady > 3*restless && steady > 3*still) {
			t.Errorf("%s: gains %.0f", name, gains)
		}
	}
}

func TestFitLendsOnePageWhatTheOthersShow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var histories []History
	for range 500 {
		histories = append(histories, watch(random, 3*day, 4))
	}
	mix, unlucky := Fit(histories), History{Changes: 2, Changed: 2 * day}
	if got, usual := mix.Gain(&unlucky, 3*day), mix.Gain(new(History), 3*day); math.Abs(got/usual-1) > 0.2 || Fit(nil).Gain(&unlucky, 3*day) > got/2 {
		t.Errorf("where all pages are alike, two changes in a row give a gain of %.0f against %.0f", got, usual)
	}
}

func TestNoPageIsGivenUpForGood(t *testing.T) {
	mix, restless, usual := Fit(nil), History{Changes: 9, Changed: 9 * time.Second}, History{Changes: 5, Changed: 5 * day, Steady: 15 * day}
	if rival := mix.Gain(&usual, 3*day); mix.Gain(&restless, 3*day) > rival || mix.Gain(&restless, 90*day) < rival {
		t.Errorf("gains of %.0f and then %.0f, against %.0f", mix.Gain(&restless, 3*day), mix.Gain(&restless, 90*day), rival)
	}
}

func TestFreshnessIsTheMeanOverPages(t *testing.T) {
	type page struct {
		rate    float64
		checked time.Time
	}
	random, now, f, pages := rand.New(rand.NewPCG(1, 1)), time.Unix(1e9, 0), Freshness{}, make([]page, 50)
	for range 1000 {
		p := &pages[random.IntN(len(pages))]
		now = now.Add(time.Hour)
		if p.rate != 0 {
			f.Count(GroupOf(p.rate), p.checked, now, -1)
		}
		*p = page{math.Exp2(-12 - 12*random.Float64()), now}
		f.Count(GroupOf(p.rate), now, now, +1)
	}
	var want float64
	for _, p := range pages {
		want += math.Exp(-p.rate*now.Add(day).Sub(p.checked).Seconds()) / float64(len(pages))
	}
	if got := f.Share(now.Add(day)); math.Abs(got-want) > 0.01 {
		t.Errorf("%.3f, want %.3f", got, want)
	}
}
