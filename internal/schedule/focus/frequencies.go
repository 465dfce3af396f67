package focus

import (
	"math"
	"strings"
)

// pagesKey, which is no word, holds the weight of all the pages in some Frequencies.
const pagesKey = " "

// Frequencies sums, for each word, the weights of the pages that had it among their terms.
// It counts in hundredths of a page.
type Frequencies map[string]int

func (f Frequencies) of(word string) float64 { return float64(f[word]) / 100 }

func (f Frequencies) pages() float64 { return f.of(pagesKey) }

// with adds a page. A word that the page repeats counts more by burst, for each e-fold.
func (f Frequencies) with(terms Terms, weight, burst float64) Frequencies {
	const mostRepeats = 50
	if f == nil {
		f = Frequencies{}
	}
	f[pagesKey] += int(100 * weight)
	for word, count := range terms {
		if word != "" {
			repeats := float64(min(max(count, 1), mostRepeats))
			f[strings.Clone(word)] += int(100 * weight * (1 + burst*math.Log(repeats)))
		}
	}
	return f
}

// frequenciesOf reads what is stored of some examples. The first release stored the sum
// of their terms, which is taken for one page.
func frequenciesOf(stored map[string]int) Frequencies {
	if stored[""] == 0 {
		return stored
	}
	return Frequencies(nil).with(Terms(stored).commonest(), 1, exampleBurst)
}
