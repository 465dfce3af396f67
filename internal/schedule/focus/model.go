package focus

import (
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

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

// add counts one more page. Old pages count less, as the easy ones run out.
func (t Tally) add(outcome float64) Tally {
	const fading = 0.995
	return Tally{Pages: t.Pages*fading + 1, OnTopic: t.OnTopic*fading + float32(outcome)}
}

// mean starts from a prior that is worth so many pages.
func (t Tally) mean(prior, pages float64) float64 {
	return (float64(t.OnTopic) + pages*prior) / (float64(t.Pages) + pages)
}

// A lead is what is known of a URL before it is fetched.
type lead struct {
	url       parser.URL
	features  Features
	staleness float64 // taken off its log-odds
}

// predict returns the chance that a lead is on the topic.
func (m *Model) predict(l lead) float64 {
	const priorPages = 6
	chance := m.ByFeatures[l.features].mean(l.features.prior(), priorPages)
	odds := math.Log(chance/(1-chance)) - l.staleness
	for _, place := range placesOf(l.url) {
		odds += float64(m.ByPlace[place])
	}
	return chanceOf(odds)
}

func chanceOf(odds float64) float64 { return 1 / (1 + math.Exp(-odds)) }

// learn notes how far, from 0 to 1, a lead turned out to be on the topic.
func (m *Model) learn(l lead, outcome float64, isConvincing bool) {
	if l.features&isLink != 0 || isConvincing { // that a home page is off the topic says nothing of its host
		m.learnPlaces(l, outcome)
	}
	if l.features&isLink == 0 {
		outcome = max(outcome, l.features.prior()) // nor much of the other seeds
	}
	if m.ByFeatures == nil {
		m.ByFeatures = map[Features]Tally{}
	}
	m.ByFeatures[l.features] = m.ByFeatures[l.features].add(outcome)
}

const (
	// leastSlope is the least evidence that a page gives, however well it was foreseen.
	leastSlope = 0.1
	// mostEvidence lets a weight still follow a place that runs dry.
	mostEvidence = 4
)

// learnPlaces shares a page's surprise among its places, by how unsure the weight of each is.
func (m *Model) learnPlaces(l lead, outcome float64) {
	if m.ByPlace == nil {
		m.ByPlace = map[uint16]float32{}
	}
	if m.Evidence == nil {
		m.Evidence = map[uint16]float32{}
	}
	places := placesOf(l.url)
	variances := make([]float32, len(places))
	var sum float32
	for i, place := range places {
		variances[i] = 1 / (1/priorVariance(i) + m.Evidence[place])
		sum += variances[i]
	}
	chance := float32(m.predict(l))
	slope := max(chance*(1-chance), leastSlope)
	for i, place := range places {
		m.ByPlace[place] += variances[i] * (float32(outcome) - chance) / (1 + slope*sum)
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
