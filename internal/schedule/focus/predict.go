package focus

import (
	"math"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Predict returns the chance that a link leads to the topic.
func (l *Learner) Predict(u parser.URL, features Features) float64 {
	row := l.rows.Get(rowKey)
	folder, _ := row.Trails.find(u)
	chance := row.Model.predict(row.Trails.leadTo(u, folder, features))
	if len(l.Topic().given) == 0 { // some extracted words are there by chance, so their fit only teaches the model
		return chance
	}
	const weight = 0.6 // under 1, as the model has learnt some of the fit from the same pages
	return chance * math.Pow(l.evidence(u, folder.Trail).fit(l.strictness()), weight)
}

func (l *Learner) evidence(u parser.URL, t trail) evidence {
	return evidenceOf(l.Topic().profiled, *l.profiles.Get(t.rowKey()), *l.profiles.Get(u.Host()))
}

// strictness is how much it counts that a trail lacks a keyword. It falls for as long as no trail has
// them all: one may be misspelt, or they may be one thing's names in several languages.
func (l *Learner) strictness() float64 {
	const patience = 50 // pages on the topic
	fit := l.rows.Get(rowKey).Fits.mean(1, patience)
	return fit * fit
}

// learnWay notes where a link led. A page counts by degrees, so that a place whose
// pages are well on the topic gets ahead of one whose pages barely are.
func (l *Learner) learnWay(v *journal.Visit) {
	row, features := l.rows.Edit(rowKey), Features(v.Features)
	isConvincing := *v.Relevance >= convincing
	folder, _ := row.Trails.find(v.URL)
	lead := row.Trails.leadTo(v.URL, folder, features) // as it was before the page came
	trail := row.Trails.notePage(v.URL, features, v.Links, isConvincing)
	degree := min(float64(*v.Relevance)/wellOnTopic, 1)
	outcome := degree * degree * l.learnFit(v, trail)
	row.Model.learn(lead, outcome, isConvincing)
}

// learnFit adds a page's profile to its host's and its trail's, and returns how well they now fit.
func (l *Learner) learnFit(v *journal.Visit, t trail) float64 {
	l.addProfile(v.URL.Host(), v.Profile)
	if t != 0 {
		l.addProfile(t.rowKey(), v.Profile)
	}
	evidence := l.evidence(v.URL, t)
	if *v.Relevance >= OnTopic {
		row := l.rows.Edit(rowKey)
		row.Fits = row.Fits.add(evidence.fit(1))
	}
	fit := evidence.fit(l.strictness())
	if len(l.Topic().given) > 0 {
		return fit
	}
	return (1 + 2*fit) / 3 // as the examples' best words may be those of one section alone
}

func (l *Learner) addProfile(key string, page Profile) {
	profile := l.profiles.Edit(key)
	*profile = profile.add(page)
}
