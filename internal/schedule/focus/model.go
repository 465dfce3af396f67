package focus

import (
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Features is what was known of a link before it was followed, in seven bits. The zero value
// is that of a seed.
type Features uint8

const (
	inAnchor Features = 1 << iota
	inURL
	inContext
	isLink
	crossesHosts
	detourShift = iota // two bits: how many pages off the topic came just before it
)

// NewFeatures completes a link's features from [Topic.LinkFeatures] with the page that it is on, which
// was itself reached by parent.
func NewFeatures(terms byte, parent Features, relevance uint8, isToOtherHost bool) Features {
	features := Features(terms) | isLink
	if isToOtherHost {
		features |= crossesHosts
	}
	if relevance < OnTopic {
		features |= min(parent>>detourShift+1, 3) << detourShift
	}
	return features
}

// Detour returns how many pages off the topic, up to three, came just before a link.
func (c Features) Detour() int { return int(c >> detourShift & 3) }

// prior is what features are worth before anything is learnt. It falls with each page of a
// detour but never to nothing, so the crawl crosses such pages when it has no better.
func (c Features) prior() float64 {
	if c&isLink == 0 {
		return 0.25
	}
	miss := 1 - [...]float64{0.45, 0.1, 0.06, 0.04}[c.Detour()]
	for bit, worth := range [...]float64{0.75, 0.5, 0.15} {
		if c&(1<<bit) != 0 {
			miss *= 1 - worth
		}
	}
	return 1 - miss
}

const places = 1 << 14

// Model predicts whether a link leads to the topic.
type Model struct {
	ByFeatures map[Features]Tally `cbor:"1,keyasint"`
	// ByPlace holds what hosts, folders, depths and the words in paths add to a prediction's
	// log-odds, under a hash: logistic regression, learnt one page at a time.
	ByPlace map[uint16]float32 `cbor:"2,keyasint"`
}

// Tally counts the pages that links with the same features led to.
type Tally struct {
	Pages   float32 `cbor:"1,keyasint"`
	OnTopic float32 `cbor:"2,keyasint"`
}

// Predict returns the chance that u, found with these features, is on the topic.
func (m *Model) Predict(u parser.URL, features Features) float64 {
	const priorPages = 6
	tally := m.ByFeatures[features]
	chance := (float64(tally.OnTopic) + priorPages*features.prior()) / (float64(tally.Pages) + priorPages)
	odds := math.Log(chance / (1 - chance))
	for _, place := range placesOf(u) {
		odds += float64(m.ByPlace[place])
	}
	return 1 / (1 + math.Exp(-odds))
}

// Learn notes where a link led.
func (m *Model) Learn(u parser.URL, features Features, relevance uint8) {
	const rate, fading = 0.25, 0.995 // old outcomes fade, as the easy pages run out
	if m.ByFeatures == nil {
		m.ByFeatures = map[Features]Tally{}
		m.ByPlace = map[uint16]float32{}
	}
	var outcome float32
	if relevance >= OnTopic {
		outcome = 1
	}
	if features&isLink != 0 { // that a home page is off the topic says nothing of its host
		surprise := outcome - float32(m.Predict(u, features))
		for _, place := range placesOf(u) {
			m.ByPlace[place] += rate * surprise
		}
		tally := m.ByFeatures[features]
		m.ByFeatures[features] = Tally{tally.Pages*fading + 1, tally.OnTopic*fading + outcome}
	}
}

func placesOf(u parser.URL) []uint16 {
	dir := u.Path()[:strings.LastIndexByte(u.Path(), '/')]
	depth := strings.Count(strings.TrimSuffix(u.Path(), "/"), "/") // 0 for a home page
	hashes := []uint16{uint16(min(depth, 8)), uint16(xxh3.HashString(u.Host()) % places), uint16(xxh3.HashString(u.Host()+dir+"/") % places)}
	for _, word := range words([]byte(dir)) {
		hashes = append(hashes, uint16(xxh3.HashString(word)%places))
	}
	return hashes[:min(len(hashes), 8)]
}
