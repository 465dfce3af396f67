package focus

import (
	"math"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// learnt is the one row of what a focused crawl has learnt.
type learnt struct {
	Model     Model        `cbor:"1,keyasint"`
	Extractor Extractor    `cbor:"2,keyasint"`
	Unread    []parser.URL `cbor:"3,keyasint,omitempty"` // pages whose links were offered before the topic had keywords
	Trails    Trails       `cbor:"4,keyasint,omitzero"`
	Fits      Tally        `cbor:"5,keyasint,omitzero"` // of the trails that the pages on the topic lay on
}

const rowKey = "focus"

// Learner is a crawl's topic, and what it has learnt of the way there.
type Learner struct {
	config   *config.Config
	examples Frequencies // of those that are files
	rows     *store.Cache[learnt]
	profiles *store.Cache[Profile] // of hosts and trails
	topic    *Topic                // nil until first needed, and whenever the keywords may have changed
}

// NewLearner returns the learner whose row is in db.
func NewLearner(db *store.DB, c *config.Config) *Learner {
	const cachedProfiles = 4096
	return &Learner{
		config:   c,
		rows:     store.NewCache[learnt](db, "lessons", 1),
		profiles: store.NewCache[Profile](db, "profiles", cachedProfiles),
	}
}

// Reconfigure takes up a changed config, with the terms of its example files.
func (l *Learner) Reconfigure(examples map[string]int) {
	l.examples = frequenciesOf(examples)
	l.topic = nil
}

// IsFocused reports whether the crawl has a topic.
func (l *Learner) IsFocused() bool {
	return len(l.config.Focus.Keywords)+len(l.config.Focus.Examples) > 0
}

// HasKeywords reports whether the topic has any yet, given or extracted.
func (l *Learner) HasKeywords() bool {
	return !l.extractor().IsYoung() || len(l.config.Focus.Keywords) > 0
}

// Extracted returns the best of the keywords that have been extracted from the example pages.
func (l *Learner) Extracted() []Keyword {
	const most = 15
	words := l.keywords().Words
	return words[:min(len(words), most)]
}

func (l *Learner) keywords() Keywords { return l.extractor().keywords(l.examples) }

// extractor returns the row's extractor, for reading.
func (l *Learner) extractor() *Extractor {
	if l.rows.Get(rowKey).Extractor.holdsSums() {
		l.rows.Edit(rowKey).Extractor.upgrade()
	}
	return &l.rows.Get(rowKey).Extractor
}

// WantsNeighbours reports whether the pages that examples link to would add to the keywords.
func (l *Learner) WantsNeighbours() bool { return l.extractor().wantsNeighbours() }

// WantsSample reports whether the page at u would vary those that the examples are compared
// with: besides their home pages, it takes one from a folder and two from a host.
func (l *Learner) WantsSample(u parser.URL) bool {
	const perHost = 2
	var ofHost int
	for _, taken := range l.rows.Get(rowKey).Unread {
		if taken.Host() != u.Host() || taken.Target() == "/" {
			continue
		}
		ofHost++
		if ofHost == perHost || folderOf(taken) == folderOf(u) {
			return false
		}
	}
	return true
}

// Topic returns what pages are scored against, or nil.
func (l *Learner) Topic() *Topic {
	if l.topic == nil && l.IsFocused() {
		l.topic = NewTopic(l.config.Focus.Keywords, l.keywords())
	}
	return l.topic
}

// WantsTerms reports whether a page's words are to be counted for the extractor.
func (l *Learner) WantsTerms(v *journal.Visit) bool {
	return v.IsExample || len(l.config.Focus.Examples) > 0 && l.rows.Get(rowKey).Extractor.WantsPages()
}

// Learn learns from a page's first answer. It returns the pages whose links are to be
// offered again, with [Learner.Reread], because the topic has gained its keywords or much better ones.
func (l *Learner) Learn(v *journal.Visit) (unread []parser.URL) {
	if v.Relevance == nil || !l.IsFocused() {
		return nil
	}
	if v.IsExample {
		l.rows.Edit(rowKey).Model.learnPlaces(lead{url: v.URL}, 1)
	} else if l.HasKeywords() {
		l.learnWay(v)
	}
	if v.Terms == nil {
		return nil
	}
	return l.LearnTerms(v)
}

// LearnTerms is the part of [Learner.Learn] that takes a page's words, whoever has fetched it.
func (l *Learner) LearnTerms(v *journal.Visit) (unread []parser.URL) {
	hadKeywords := l.HasKeywords()
	row := l.rows.Edit(rowKey)
	x := &row.Extractor
	if x.Pages == 0 {
		x.Wanted = backgroundFor(l.config.Scope.MaxPages)
	}
	before := x.Background.pages()
	if v.IsExample {
		x.AddExample(v.Terms)
		l.topic = nil
	} else if x.addPage(v.Terms, len(words(anchorText(v.Links))), Features(v.Features), *v.Relevance) {
		l.topic = nil
	}
	if !hadKeywords {
		row.Unread = append(row.Unread, v.URL)
	}
	hasDoubled := math.Ilogb(x.Background.pages()/x.wanted()) > math.Ilogb(max(before/x.wanted(), 1))
	if l.HasKeywords() && (!hadKeywords || hasDoubled) {
		return row.Unread
	}
	return nil
}

// Reread returns a copy of a visit, with the relevance that its terms now give, and the
// features that its links' text and URLs do. It learns from that relevance, so that the
// places which the background came from need not be tried again.
func (l *Learner) Reread(v journal.Visit) *journal.Visit {
	if !v.IsExample {
		v.Profile = Profile{pagesKey: v.Profile[pagesKey]}
		v.Relevance = new(percent(l.Topic().likeness(v.Terms, v.Profile)))
		l.learnWay(&v)
	}
	v.LinkFeatures = l.Topic().LinkFeatures(&parser.Page{Links: v.Links})
	return &v
}

// FeaturesOf returns what is known of a visit's i-th link. It need not be one of the visit's own.
func (l *Learner) FeaturesOf(v *journal.Visit, i int) Features {
	if v.Relevance == nil || i < 0 || i >= len(v.LinkFeatures) {
		return Features(v.Features) // a redirect or a sitemap leads on as it was led to
	}
	way := Features(v.Features)
	// A page that is barely like the examples still ends a detour. By keywords, its score may be one of them alone.
	if *v.Relevance >= OnTopic && len(l.config.Focus.Keywords) == 0 {
		way = isLink
	}
	return NewFeatures(v.LinkFeatures[i], way, *v.Relevance, v.Links[i].URL.Host() != v.URL.Host())
}
