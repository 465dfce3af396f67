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
	if relevance < convincing {
		detour := parent>>detourShift + 1
		if parent&isLink == 0 { // a seed is no page on the topic, and has come from none
			detour = 2
		}
		features |= min(detour, 3) << detourShift
	}
	return features
}

// Detour returns how many pages off the topic, up to three, came just before a link.
func (c Features) Detour() int { return int(c >> detourShift & 3) }

// isFromTopic reports whether a link is on a page on the topic.
func (c Features) isFromTopic() bool { return c&isLink != 0 && c.Detour() == 0 }

// isFar reports whether nothing near a link's page suggests the topic.
func (c Features) isFar() bool {
	return c&isLink == 0 || c.Detour() > 1 || c.Detour() == 1 && c&crossesHosts != 0
}

// SeedChance is the chance that a seed is on the topic, before anything is learnt.
const SeedChance = 0.25

// prior is what features are worth before anything is learnt. It falls with each page of a
// detour but never to nothing, so the crawl crosses such pages when it has no better.
func (c Features) prior() float64 {
	if c&isLink == 0 {
		return SeedChance
	}
	miss := 1 - [...]float64{0.45, 0.12, 0.07, 0.015}[c.Detour()]
	for bit, worth := range [...]float64{0.75, 0.7, 0.15} {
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
	// log-odds, under a hash: Bayesian logistic regression, learnt one page at a time.
	ByPlace map[uint16]float32 `cbor:"2,keyasint"`
	// Evidence is what the pages of each place have added to the precision of its weight.
	Evidence map[uint16]float32 `cbor:"3,keyasint,omitempty"`
}

// Tally counts the pages that links with the same features led to.
type Tally struct {
	Pages   float32 `cbor:"1,keyasint"`
	OnTopic float32 `cbor:"2,keyasint"`
}

// Predict returns the chance that u, found with these features, is on the topic.
func (m *Model) Predict(u parser.URL, features Features) float64 {
	const priorPages, triedPenalty = 6, 1.5
	tally := m.ByFeatures[features]
	chance := (float64(tally.OnTopic) + priorPages*features.prior()) / (float64(tally.Pages) + priorPages)
	odds := math.Log(chance / (1 - chance))
	places := placesOf(u)
	for _, place := range places {
		odds += float64(m.ByPlace[place])
	}
	// Off the topic, a folder that has not been tried may yet turn out well, and one that has will hardly.
	if features.Detour() > 0 && m.Evidence[places[folderPlace]] > 0 {
		odds -= triedPenalty
	}
	return 1 / (1 + math.Exp(-odds))
}

// Learn notes where a link led. A page counts by degrees, so that a place whose
// pages are well on the topic gets ahead of one whose pages barely are.
func (m *Model) Learn(u parser.URL, features Features, relevance uint8) {
	const fading = 0.995 // old pages count less, as the easy ones run out
	degree := min(float32(relevance)/wellOnTopic, 1)
	outcome := degree * degree
	if features&isLink != 0 || relevance >= convincing { // that a home page is off the topic says nothing of its host
		m.learnPlaces(u, features, outcome)
	}
	if features&isLink == 0 {
		outcome = max(outcome, float32(features.prior())) // nor much of the other seeds
	}
	if m.ByFeatures == nil {
		m.ByFeatures = map[Features]Tally{}
	}
	tally := m.ByFeatures[features]
	m.ByFeatures[features] = Tally{Pages: tally.Pages*fading + 1, OnTopic: tally.OnTopic*fading + outcome}
}

// LearnExample notes where an example lies.
func (m *Model) LearnExample(u parser.URL) { m.learnPlaces(u, 0, 1) }

const (
	// leastSlope is the least evidence that a page gives, however well it was foreseen.
	leastSlope = 0.1
	// mostEvidence lets a weight still follow a place that runs dry.
	mostEvidence = 4
)

// learnPlaces shares a page's surprise among its places, by how unsure the weight of each is.
func (m *Model) learnPlaces(u parser.URL, features Features, outcome float32) {
	if m.ByPlace == nil {
		m.ByPlace = map[uint16]float32{}
	}
	if m.Evidence == nil {
		m.Evidence = map[uint16]float32{}
	}
	places := placesOf(u)
	variances := make([]float32, len(places))
	var sum float32
	for i, place := range places {
		variances[i] = 1 / (1/priorVariance(i) + m.Evidence[place])
		sum += variances[i]
	}
	chance := float32(m.Predict(u, features))
	slope := max(chance*(1-chance), leastSlope)
	for i, place := range places {
		m.ByPlace[place] += variances[i] * (outcome - chance) / (1 + slope*sum)
		m.Evidence[place] = min(m.Evidence[place]+slope, mostEvidence)
	}
}

// The places of a URL, in order. The words of its folder follow.
const (
	depthPlace = iota
	hostPlace
	folderPlace
)

// priorVariance is how much the places of one kind are expected to differ, in log-odds.
func priorVariance(kind int) float32 {
	switch kind {
	case depthPlace:
		return 0.2
	case hostPlace:
		return 2
	case folderPlace:
		return 4
	}
	return 0.3
}

func folderOf(u parser.URL) string { return u.Path()[:strings.LastIndexByte(u.Path(), '/')] }

func placesOf(u parser.URL) []uint16 {
	dir := folderOf(u)
	depth := strings.Count(strings.TrimSuffix(u.Path(), "/"), "/") // 0 for a home page
	hashes := []uint16{uint16(min(depth, 8)), uint16(xxh3.HashString(u.Host()) % places), uint16(xxh3.HashString(u.Host()+dir+"/") % places)}
	for _, word := range words([]byte(dir)) {
		hashes = append(hashes, uint16(xxh3.HashString(word)%places))
	}
	return hashes[:min(len(hashes), 8)]
}
