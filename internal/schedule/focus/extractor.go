package focus

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	termsPerPage = 400
	mostKeywords = 20
	// standsOut is how many times more often the examples must use a word than other pages do.
	standsOut = 4
	// leastEvidence, a log-likelihood, keeps out words that a few pages repeat by chance.
	leastEvidence = 8
	// exampleHits is what the keywords add up to in a short page that is like the examples.
	exampleHits = 6
)

// How many pages an extractor takes.
const (
	leastBackground = 8
	mostPages       = 300
)

// Terms counts a text's commonest words. The empty word counts them all.
type Terms map[string]int

// CountTerms returns the terms of a text.
func CountTerms(text []byte) Terms {
	all, counts := words(shingle.Head(text)), Terms{}
	for _, word := range all {
		if len(word) > 2 && len(word) < 40 && strings.Trim(word, "0123456789") != "" {
			counts[word]++
		}
	}
	kept := Terms{"": len(all)}
	for _, word := range best(counts, termsPerPage) {
		kept[word] = counts[word]
	}
	return kept
}

// Extractor finds the words that set example pages apart from the first other pages of a crawl.
type Extractor struct {
	Examples   Terms `cbor:"1,keyasint"`
	Background Terms `cbor:"2,keyasint"`
	Others     int   `cbor:"3,keyasint"` // pages in Background
	Pages      int   `cbor:"4,keyasint"` // that it has been shown
	// Linked counts the pages in Background that had each word in a link.
	Linked Terms `cbor:"5,keyasint"`
}

// WantsPages reports whether more pages would still be counted.
func (x *Extractor) WantsPages() bool { return x.Pages < mostPages }

// IsYoung reports whether there is too little to compare the examples with. It has no
// keywords until then.
func (x *Extractor) IsYoung() bool { return x.Others < leastBackground && x.WantsPages() }

// AddExample counts a page on the topic.
func (x *Extractor) AddExample(terms Terms) { x.Examples = sum(x.Examples, terms) }

// AddPage counts any other page. The background takes only those that lie far from the
// topic: going by relevance alone would let a keyword that is missing stay so.
func (x *Extractor) AddPage(terms Terms, links []parser.Link, features Features, relevance uint8) {
	isFar := features&isLink == 0 || features.Detour() > 1 || features.Detour() == 1 && features&crossesHosts != 0
	x.Pages++
	if !isFar || relevance >= OnTopic {
		return
	}
	own, linked := maps.Clone(terms), Terms{}
	for _, word := range words(anchorText(links)) { // which is about other pages, and may be about the topic
		if own[word] > 0 {
			own[word], linked[word] = own[word]-1, 1
		}
	}
	x.Background, x.Linked, x.Others = sum(x.Background, own), sum(x.Linked, linked), x.Others+1
}

// Keyword is a word extracted from the examples.
type Keyword struct {
	Word   string
	Weight float64 // where one of the operator's has 1
}

// Keywords returns the words that tell most about the examples, with those of extra among them.
func (x *Extractor) Keywords(extra Terms) (keywords []Keyword) {
	if x.IsYoung() {
		return nil
	}
	examples := sum(maps.Clone(x.Examples), extra)
	scores := map[string]float64{}
	rate := func(word string) float64 { return float64(examples[word]) / float64(examples[""]) }
	for word, count := range examples {
		usual := (float64(x.Background[word]) + 0.5) / float64(x.Background[""]+1)
		isInMenus := 2*x.Linked[word] > x.Others
		if ratio := rate(word) / usual; count > 1 && !isInMenus && ratio > standsOut && float64(count)*math.Log(ratio) >= leastEvidence {
			scores[word] = rate(word) * math.Log(ratio)
		}
	}
	chosen := best(scores, mostKeywords)
	var perWord float64 // of the examples
	for _, word := range chosen {
		if scores[word] >= scores[chosen[0]]/8 {
			keywords = append(keywords, Keyword{word, scores[word] / rate(word)})
			perWord += scores[word]
		}
	}
	const wordBytes = 6
	for i := range keywords {
		keywords[i].Weight = min(keywords[i].Weight*exampleHits/(perWord*shortPage/wordBytes), 1)
	}
	return keywords
}

func sum(total, terms Terms) Terms {
	if total == nil {
		total = Terms{}
	}
	for word, count := range terms {
		total[word] += count
	}
	return total
}

func best[N cmp.Ordered](scores map[string]N, n int) []string {
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return ranked[:min(n, len(ranked))]
}
