package change

import (
	"math"
	"time"
)

// classes is how many rates are told apart: one change a second, and each half the one
// before, down to one in eight years.
const classes = 29

func classRate(class int) float64 { return math.Ldexp(1, -class) }

// Mix is the share of pages in each class of rates.
type Mix [classes]float64

// Fit returns the mix that best explains some pages' histories, by expectation
// maximisation. A few visits say little about one page, but much about a thousand.
func Fit(histories []History) *Mix {
	const rounds, doubt = 20, 0.05 // the share that stays spread over all classes
	likelihoods := make([]Mix, len(histories))
	mix := new(Mix)
	for i := range histories {
		likelihoods[i] = histories[i].likelihoods()
	}
	for class := range mix {
		mix[class] = 1.0 / classes
	}
	for round := 0; round < rounds && len(histories) > 0; round++ {
		var sum Mix
		for i := range likelihoods {
			for class, chance := range mix.given(&likelihoods[i]) {
				sum[class] += chance
			}
		}
		for class := range mix {
			mix[class] = (1-doubt)*sum[class]/float64(len(histories)) + doubt/classes
		}
	}
	return mix
}

// likelihoods returns the chance of a history under each rate, as a share of the greatest.
func (h *History) likelihoods() (l Mix) {
	greatest := math.Inf(-1)
	for class := range l {
		rate := classRate(class)
		l[class] = -rate * h.unchanged().Seconds()
		if h.Changes > 0 {
			l[class] += float64(h.Changes) * math.Log(-math.Expm1(-rate*h.Changed.Seconds()/float64(h.Changes)))
		}
		greatest = max(greatest, l[class])
	}
	for class := range l {
		l[class] = math.Exp(l[class] - greatest)
	}
	return l
}

// given is Bayes' rule.
func (m *Mix) given(likelihoods *Mix) (chances Mix) {
	var sum float64
	for class := range m {
		chances[class] = m[class] * likelihoods[class]
		sum += chances[class]
	}
	for class := range chances {
		chances[class] /= sum
	}
	return chances
}

// Gain ranks revisits for the most freshness from a fixed number of them: it is the
// seconds of freshness that a visit now adds over putting it off, averaged over the rates
// that the page may have. It is small for a page that rarely changes, and small again for one
// that changes too fast to keep up with.
func (m *Mix) Gain(h *History, age time.Duration) (gain float64) {
	const habit = 365 * 24 * time.Hour // how long a page keeps its rate; so none is given up for good
	doubt := age.Seconds() / (age.Seconds() + habit.Seconds())
	for class, chance := range m.given(new(h.likelihoods())) {
		chance += doubt * (m[class] - chance)
		rate := classRate(class)
		x := rate * age.Seconds()
		stale := -math.Expm1(-x)
		gain += chance * max(stale-x*(1-stale), 0) / rate
	}
	return gain
}
