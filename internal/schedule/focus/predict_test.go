package focus

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// newLearner returns one for some keywords or, with none, one that has learnt from examples already.
func newLearner(t *testing.T, keywords ...string) *Learner {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "db"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	var c config.Config
	c.Focus.Keywords = keywords
	if len(keywords) == 0 {
		c.Focus.Examples = []string{"example.html"}
	}
	l := NewLearner(db, &c)
	l.rows.Edit(rowKey).Extractor.Pages = mostPages
	return l
}

// fetch teaches a learner a page that has some words often.
func fetch(l *Learner, u parser.URL, features Features, words, links string) {
	page := extract(strings.Repeat(words+" ", 5) + strings.Repeat("and so on ", 150) + links)
	relevance, profile := l.Topic().Score(page, nil)
	l.Learn(&journal.Visit{URL: u, Features: uint8(features), Relevance: &relevance, Profile: profile, Links: page.Links})
}

func TestADetourLowersAChanceButNeverEndsIt(t *testing.T) {
	l := newLearner(t)
	features := NewFeatures(0, 0, 100, false)
	chances := []float64{l.Predict("http://a.example/x", features)}
	for range 6 {
		features = NewFeatures(0, features, 0, false)
		chances = append(chances, l.Predict("http://a.example/x", features))
	}
	if chances[0] <= chances[1] || chances[1] <= chances[3] || chances[6] < 0.01 || l.Predict("http://a.example/x", features|inAnchor) <= chances[0] {
		t.Errorf("chances %.2f", chances)
	}
}

func TestAPageBarelyLikeTheExamplesEndsADetour(t *testing.T) {
	far := NewFeatures(0, NewFeatures(0, 0, 0, false), 0, false)
	for _, test := range []struct {
		keywords  []string
		relevance uint8
		want      int
	}{{nil, OnTopic - 1, 3}, {nil, OnTopic, 1}, {nil, convincing, 0}, {[]string{"ice", "snow"}, OnTopic, 3}} {
		v := &journal.Visit{URL: "http://a.example/", Features: uint8(far), Relevance: &test.relevance, Links: extract("<a href=x></a>").Links, LinkFeatures: []byte{0}}
		if got := newLearner(t, test.keywords...).FeaturesOf(v, 0).Detour(); got != test.want {
			t.Errorf("%+v: a detour of %d", test, got)
		}
	}
}

func TestModelLearnsCuesAndPlaces(t *testing.T) {
	l := newLearner(t)
	plain, hinted := NewFeatures(0, 0, 0, false), NewFeatures(byte(inAnchor), 0, 0, false)
	for i := range 30 {
		l.Learn(&journal.Visit{URL: parser.URL(fmt.Sprintf("http://host%d.example/research/%[1]d", i)), Features: uint8(plain), Relevance: new(uint8(100))})
		l.Learn(&journal.Visit{URL: parser.URL(fmt.Sprintf("http://host%d.example/sport/%[1]d", i)), Features: uint8(plain), Relevance: new(uint8(0))})
		l.Learn(&journal.Visit{URL: parser.URL(fmt.Sprintf("http://spam%d.example/%[1]d", i)), Features: uint8(hinted), Relevance: new(uint8(0))})
	}
	research, sport, spam := l.Predict("http://new.example/research/1", plain), l.Predict("http://new.example/sport/1", plain), l.Predict("http://new.example/1", hinted)
	if research < 0.7 || sport > 0.3 || spam > 0.3 {
		t.Errorf("research %.2f, sport %.2f, a hint that misleads %.2f", research, sport, spam)
	}
}

func TestAFewPagesSetAFolderApart(t *testing.T) {
	l := newLearner(t)
	plain := NewFeatures(0, 0, 0, false)
	for i := range 3 {
		l.Learn(&journal.Visit{URL: parser.URL(fmt.Sprint("http://a.example/ice/", i)), Features: uint8(plain), Relevance: new(uint8(90))})
		l.Learn(&journal.Visit{URL: parser.URL(fmt.Sprint("http://a.example/sport/", i)), Features: uint8(plain), Relevance: new(uint8(0))})
	}
	paying, untried, barren := l.Predict("http://a.example/ice/x", plain), l.Predict("http://a.example/new/x", plain), l.Predict("http://a.example/sport/x", plain)
	if paying < 0.5 || paying <= untried || untried < 2*barren {
		t.Errorf("a folder that pays %.2f, one untried %.2f, one that does not %.2f", paying, untried, barren)
	}
}

func TestATrailWithEveryKeywordBeatsOneWhosePagesScoreAsWell(t *testing.T) {
	l, onward := newLearner(t, "plot", "axis", "curve", "terminal"), NewFeatures(0, 0, 100, false)
	for i := range 6 {
		fetch(l, parser.URL(fmt.Sprint("http://a.example/", i)), onward, "plot axis", "<a href=//c.example/x>Next</a>")
		fetch(l, parser.URL(fmt.Sprint("http://b.example/", i)), onward, []string{"plot axis", "curve terminal"}[i%2], "<a href=//d.example/x>Next</a>")
	}
	if half, whole := l.Predict("http://c.example/x", onward), l.Predict("http://d.example/x", onward); whole < 1.5*half {
		t.Errorf("on a trail with two of the keywords %.2f, on one with all %.2f", half, whole)
	}
}

func TestAKeywordThatNoPageHasIsForgiven(t *testing.T) {
	l, onward := newLearner(t, "glacier", "moraine", "gletscher", "morain3"), NewFeatures(0, 0, 100, false)
	for i := range 100 {
		fetch(l, parser.URL(fmt.Sprint("http://a.example/", i)), onward, "glacier moraine", "")
	}
	if chance := l.Predict("http://a.example/x", onward); chance < 0.5 {
		t.Errorf("the only host on the topic has a chance of %.2f", chance)
	}
}

func TestASearchPrefersFoldersUnlikeThoseItHasTried(t *testing.T) {
	l, listed := newLearner(t, "glacier"), NewFeatures(0, 0, 0, false)
	fetch(l, "http://a.example/", 0, "", `<a href=/1/>Cricket scores</a> <a href=/2/>Cricket fixtures</a> <a href=/3/>Umpires</a> <a href=/4/>Fieldwork</a>`)
	fetch(l, "http://a.example/1/", listed, "wicket", "<a href=/3/>Next</a>")
	labelled, linked, unlike := l.Predict("http://a.example/2/", listed), l.Predict("http://a.example/3/", listed), l.Predict("http://a.example/4/", listed)
	if unlike < 1.3*max(labelled, linked) {
		t.Errorf("labelled like a bad folder %.4f, linked from it %.4f, neither %.4f", labelled, linked, unlike)
	}
}

func TestAConvincingPageTakesAFolderOntoItsTrail(t *testing.T) {
	var trails Trails
	links, onward := extract("<a href=//c.example/x>Next</a>").Links, NewFeatures(0, 0, 100, false)
	trails.notePage("http://home.example/", onward, links, true)
	first := trails.notePage("http://a.example/x", onward, links, false)
	trails.notePage("http://b.example/x", onward, links, false)
	before, _ := trails.find("http://c.example/y")
	last := trails.notePage("http://d.example/x", onward, links, true)
	if after, _ := trails.find("http://c.example/y"); first == last || before.Trail != first || after.Trail != last {
		t.Errorf("the folder was on %d and then on %d; want %d and then %d", before.Trail, after.Trail, first, last)
	}
}

func TestAScoredPageTeachesNothingOnceTheFocusIsGone(t *testing.T) {
	l := newLearner(t)
	l.config.Focus.Examples = nil
	l.Reconfigure(nil)
	l.Learn(&journal.Visit{URL: "http://a.example/x", Features: uint8(NewFeatures(0, 0, 100, false)), Relevance: new(uint8(90))})
	if learnt := l.rows.Get(rowKey).Model.ByFeatures; len(learnt) != 0 {
		t.Errorf("learnt %v", learnt)
	}
}
