package focus

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	termsPerPage    = 400
	backgroundPages = 100
	drawnKeywords   = 20
	// standsOut is how many times more often the examples must use a word than other pages do.
	standsOut = 6
	// leastEvidence, a log-likelihood, keeps out words that a few pages repeat by chance.
	leastEvidence = 8
)

// Terms counts a text's commonest words. The empty word counts them all.
type Terms map[string]int

// CountTerms returns the terms of a text.
func CountTerms(text []byte) Terms {
	all, counts := words(text), Terms{}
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

// Glossary finds the words that set example pages apart from the first other pages of a crawl.
type Glossary struct {
	Examples   Terms `cbor:"1,keyasint"`
	Background Terms `cbor:"2,keyasint"`
	Pages      int   `cbor:"3,keyasint"` // in Background
}

// WantsBackground reports whether more pages would still be counted.
func (g *Glossary) WantsBackground() bool { return g.Pages < backgroundPages }

// AddExample counts a page on the topic.
func (g *Glossary) AddExample(terms Terms) { g.Examples = sum(g.Examples, terms) }

// IsYoung reports whether there is too little to compare the examples with.
func (g *Glossary) IsYoung() bool { return g.Pages < 8 }

// AddBackground counts a seed, or a page that nothing suggested was on the topic and
// that is not. Going by relevance alone would let a keyword that is missing stay so.
func (g *Glossary) AddBackground(terms Terms, cue Cue, relevance uint8) {
	if g.WantsBackground() && (cue&isLink == 0 && (g.IsYoung() || relevance < OnTopic) || cue>>detourShift > 1 && cue&(inAnchor|inURL) == 0 && relevance < OnTopic/2) {
		g.Background, g.Pages = sum(g.Background, terms), g.Pages+1
	}
}

// Keywords returns the words that tell most about the examples, with those of extra among them.
func (g *Glossary) Keywords(extra Terms) []string {
	examples, scores := sum(maps.Clone(g.Examples), extra), map[string]float64{}
	for word, count := range examples {
		rate := float64(count) / float64(examples[""])
		usual := (float64(g.Background[word]) + 0.5) / float64(g.Background[""]+1)
		switch {
		case word == "" || count < 2:
		case g.Pages < 2: // with nothing to compare, long words are the likelier
			if len(word) > 5 {
				scores[word] = rate
			}
		case rate > standsOut*usual && float64(count)*math.Log(rate/usual) >= leastEvidence:
			scores[word] = rate * math.Log(rate/usual)
		}
	}
	chosen := best(scores, drawnKeywords)
	return slices.DeleteFunc(chosen, func(word string) bool { return scores[word] < scores[chosen[0]]/8 })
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
