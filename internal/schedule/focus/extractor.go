package focus

import (
	"maps"
	"math"
)

const (
	// exampleBurst lets a word that one example dwells on count more than one that it mentions.
	exampleBurst = 0.45
	// byChance is taken off each word's count of examples: most words of one page are on no other.
	byChance = 0.75
	// strayExample is taken off each word's count in the background, where a page may be on the topic.
	strayExample = 0.2
	// standsOut is how many times more of the examples than of other pages must have a word.
	standsOut = 2
	// A page counts fully in the background from fullProse words outside its links.
	fullProse = 250
	// mostTrust is the most say that the pages found have in a word's weight.
	mostTrust = 0.4
	// neighbourWeight is what a page that an example links to counts, beside an example.
	neighbourWeight = 0.7
	mostKeywords    = 100
)

// How many pages an extractor takes.
const (
	mostNeighbours = 12
	mostFound      = 60
	mostYoungPages = 32
	mostPages      = 300
)

// The background that keywords wait for, by its pages' weights. With a thin one, more
// crawls settle on a wrong topic, but a small budget would be spent on a thick one.
const (
	thinBackground, thickBackground = 3, 10
	budgetPerBackground             = 35
)

// backgroundFor returns the background that a budget of so many pages affords. Zero is no budget.
func backgroundFor(budget int64) float64 {
	if budget == 0 {
		return thickBackground
	}
	return min(max(float64(budget)/budgetPerBackground, thinBackground), thickBackground)
}

// Extractor finds the words that set example pages apart from the first other pages of a crawl.
//
// The pages that it finds on the topic only correct the weights of the examples' words. If they
// could add words, one wrong verdict would bring on the next, until the crawl had left its topic for good.
type Extractor struct {
	Examples   Frequencies `cbor:"1,keyasint"`
	Background Frequencies `cbor:"2,keyasint"`
	Others     int         `cbor:"3,keyasint"`           // pages in Background
	Pages      int         `cbor:"4,keyasint"`           // that it has been shown
	Neighbours int         `cbor:"6,keyasint"`           // pages in Examples because one links to them; 5 is retired
	Found      Frequencies `cbor:"7,keyasint,omitempty"` // the first pages that were scored as on the topic
	Wanted     float64     `cbor:"8,keyasint,omitempty"` // of background; it is settled with the first page
}

func (x *Extractor) wanted() float64 { return max(x.Wanted, thinBackground) }

// WantsPages reports whether more pages would still be counted.
func (x *Extractor) WantsPages() bool { return x.Pages < mostPages }

// IsYoung reports whether there is too little to compare the examples with. It has no
// keywords until then.
func (x *Extractor) IsYoung() bool {
	return x.Background.pages() < x.wanted() && x.Others < mostYoungPages && x.WantsPages()
}

// wantsNeighbours reports whether a page that an example links to would be counted with it.
func (x *Extractor) wantsNeighbours() bool { return x.IsYoung() && x.Neighbours < mostNeighbours }

// AddExample counts a page on the topic.
func (x *Extractor) AddExample(terms Terms) { x.Examples = x.Examples.with(terms, 1, exampleBurst) }

// addPage counts any other page, and reports whether the keywords may have changed.
//
// The background takes the pages that were reached far from the topic, whatever their own
// relevance: a keyword that is only a common word would otherwise keep out the pages that show it.
// Lists of links weigh little there. They lack the common words, and may name the topic.
func (x *Extractor) addPage(terms Terms, linkWords int, features Features, relevance uint8) bool {
	x.Pages++
	switch {
	case features.isFar():
		prose := float64(max(terms[""]-linkWords, 0))
		x.Background = x.Background.with(terms, min(prose/fullProse, 1), 0)
		x.Others++
	case features.isFromTopic() && x.wantsNeighbours(): // only an example is on the topic as yet
		x.Examples = x.Examples.with(terms, neighbourWeight, exampleBurst)
		x.Neighbours++
	case relevance >= OnTopic && x.Found.pages() < mostFound:
		x.Found = x.Found.with(terms, 1, 0)
	default:
		return false
	}
	return true
}

// holdsSums reports whether x has sums of terms in place of frequencies, as the first release stored.
func (x *Extractor) holdsSums() bool { return x.Examples[""] > 0 || x.Background[""] > 0 }

// upgrade converts those sums.
func (x *Extractor) upgrade() {
	x.Examples = frequenciesOf(x.Examples)
	if x.Background[""] == 0 {
		return
	}
	pages := float64(x.Others)
	background := Frequencies{pagesKey: 100 * x.Others}
	for word, count := range x.Background {
		background[word] = int(100 * pages * -math.Expm1(-float64(count)/pages))
	}
	delete(background, "")
	x.Background = background
}

// Keyword is a word extracted from the examples.
type Keyword struct {
	Word   string
	Weight float64
}

// Keywords are the words that tell most about the examples, best first. The weights of a page's
// terms, less Usual, add up to about 0 in the background and to about 1 in a page like the examples.
type Keywords struct {
	Words []Keyword
	Usual float64
}

// keywords extracts them from its examples and those of extra.
func (x *Extractor) keywords(extra Frequencies) (k Keywords) {
	if x.IsYoung() {
		return k
	}
	examples := Frequencies{}
	maps.Copy(examples, x.Examples)
	for word, weight := range extra {
		examples[word] += weight
	}
	scores := map[string]float64{}
	for word := range examples {
		on, off := x.shares(examples, word)
		if word != pagesKey && on > standsOut*off && !isFunctionWord(word) {
			// A word that the examples dwell on, or have in their titles, far outweighs one that they only share.
			stress := max(examples.of(word)/examples.pages(), 1)
			scores[word] = on * math.Log(on/off) * stress * stress * stress
		}
	}
	var span float64
	for _, word := range best(scores, mostKeywords) {
		on, off := x.shares(examples, word)
		weight := scores[word]
		k.Words = append(k.Words, Keyword{Word: word, Weight: weight})
		k.Usual += off * weight
		span += (on - off) * weight
	}
	for i := range k.Words {
		k.Words[i].Weight /= span
	}
	if span > 0 {
		k.Usual /= span
	}
	return k
}

// shares estimates the shares of pages on the topic, and off it, that have a word. Until
// the background shows otherwise, a short word is taken to be a common one, as in every language.
func (x *Extractor) shares(examples Frequencies, word string) (on, off float64) {
	on = min(max(examples.of(word)-byChance, 0)/max(examples.pages()-0.5, 1), 1)
	if found := x.Found.pages(); found > 0 {
		trust := mostTrust * found / (found + examples.pages())
		on += trust * (x.Found.of(word)/found - on)
	}
	size := float64(len(word))
	guess := min(9/(size*size), 1)
	return on, (max(x.Background.of(word)-strayExample, 0) + guess) / (x.Background.pages() + 1)
}
