package ledger

import (
	"math"

	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// lessons is the one row of what a focused crawl has learnt.
type lessons struct {
	Model    focus.Model    `cbor:"1,keyasint"`
	Glossary focus.Glossary `cbor:"2,keyasint"`
	Unread   []parser.URL   `cbor:"3,keyasint,omitempty"` // pages whose links were offered before the topic had terms
}

const lessonsKey = "focus"

// IsFocused reports whether the crawl has a topic.
func (l *Ledger) IsFocused() bool { return len(l.rules.Focus.Keywords)+len(l.rules.Focus.Examples) > 0 }

// drawn returns the words that have been drawn from the example pages.
func (l *Ledger) drawn() []focus.Keyword {
	return l.lessons.Get(lessonsKey).Glossary.Keywords(l.totals.Start.Examples)
}

// topic returns what pages are scored against, or nil.
func (l *Ledger) topic() *focus.Topic {
	if l.rules.topic == nil && l.IsFocused() {
		l.rules.topic = focus.NewTopic(l.rules.Focus.Keywords, l.drawn())
	}
	return l.rules.topic
}

// wantsTerms reports whether a page's words are to be counted for the glossary.
func (l *Ledger) wantsTerms(v *journal.Visit) bool {
	return v.IsExample || len(l.rules.Focus.Examples) > 0 && l.lessons.Get(lessonsKey).Glossary.WantsPages()
}

// isBlind reports whether the topic has no terms yet.
func (l *Ledger) isBlind() bool {
	return len(l.rules.Focus.Keywords) == 0 && l.lessons.Get(lessonsKey).Glossary.IsYoung()
}

// learn takes the lessons of a page's first answer.
func (l *Ledger) learn(v *journal.Visit) {
	if v.Relevance == nil {
		return
	}
	l.totals.Scored++
	if *v.Relevance >= focus.OnTopic {
		l.totals.OnTopic++
	}
	if !l.isBlind() {
		l.lessons.Edit(lessonsKey).Model.Learn(v.URL, focus.Cue(v.Cue), *v.Relevance)
	}
	if v.Terms != nil {
		l.learnWords(v)
	}
}

// learnWords adds a page to the glossary, whichever worker of a cluster has fetched it.
func (l *Ledger) learnWords(v *journal.Visit) {
	learnt := l.lessons.Edit(lessonsKey)
	wasBlind := l.isBlind()
	l.rules.topic = nil
	if v.IsExample {
		learnt.Glossary.AddExample(v.Terms)
	} else {
		learnt.Glossary.AddPage(v.Terms, v.Links, focus.Cue(v.Cue), *v.Relevance)
	}
	if l.isBlind() {
		learnt.Unread = append(learnt.Unread, v.URL)
	} else if wasBlind {
		for _, u := range learnt.Unread {
			l.reread(u)
		}
		learnt.Unread = nil
		v.Cues = l.topic().Cues(&parser.Page{Links: v.Links})
	}
}

// reread offers a page's links again, with the cues that their text and URLs now give.
func (l *Ledger) reread(u parser.URL) {
	if page, _ := l.Page(u); page.Answered != 0 {
		v := l.Visit(page.Answered)
		v.Cues = l.topic().Cues(&parser.Page{Links: v.Links})
		l.follow(v, page.Answered, repeat)
	}
}

// cue returns what is known of a visit's i-th link.
func cue(v *journal.Visit, i int, link *parser.Link) focus.Cue {
	if v.Relevance == nil || i < 0 || i >= len(v.Cues) {
		return focus.Cue(v.Cue) // a redirect or a sitemap leads on as it was led to
	}
	return focus.NewCue(v.Cues[i], focus.Cue(v.Cue), *v.Relevance, link.URL.Host() != v.URL.Host())
}

// promiseScale spreads log-odds from -8 to 8 over the priorities.
const promiseScale = (maxPriority + 1) / 16

// promise is a URL's priority under the best-first order.
func (l *Ledger) promise(u parser.URL, cue focus.Cue) uint16 {
	// Without terms, a few seeds come first, and then pages at random, far from the examples, to
	// learn which of their words are ordinary. A seed's priority falls at its turn. Those of
	// links are low, so that they rise when the links are offered again.
	if l.isBlind() {
		const spread = 16
		if cue == 0 {
			return maxPriority
		}
		return uint16(1 + spread*cue.Detour() + int(l.Key(u)%spread))
	}
	chance := l.lessons.Get(lessonsKey).Model.Predict(u, cue)
	return uint16(min(max(maxPriority/2+promiseScale*math.Log(chance/(1-chance)), 1), maxPriority))
}

func chanceOf(priority uint16) float64 {
	return 1 / (1 + math.Exp((maxPriority/2-float64(priority))/promiseScale))
}
