package focus

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/parser"
)

func extract(html string) *parser.Page {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return new(new(parser.Extractor).Extract(parser.Response{URL: "http://a.example/", Status: 200, Header: header, Body: []byte(html)}))
}

func TestRelevance(t *testing.T) {
	topic := NewTopic([]string{"Glaciers", "ice", " sea  level ", "氷河", "?"}, Keywords{})
	for html, want := range map[string]bool{
		"A glacier, and more GLACIERS":                                      true,
		"<title>Sea-level</title>":                                          true,
		"南極の氷河と北極の氷河":                                                       true,
		"One glacier in passing":                                            false,
		"Iceland's nice iceboxes":                                           false,
		"<a href=1>glacier</a> <a href=2>ice</a> <a href=3>ice</a>":         false,
		"glacier ice " + simweb.Words(simweb.Random("long"), 5000):          false,
		strings.Repeat("ice "+simweb.Words(simweb.Random(""), 200)+" ", 25): true,
	} {
		if got := topic.Relevance(extract(html), nil); got >= OnTopic != want {
			t.Errorf("%.60q scores %d", html, got)
		}
	}
}

func TestCues(t *testing.T) {
	page := extract(`<a href=/1>Glaciers</a> <a href=/2>Staff</a> <a href="/gl%61cier-walks">Walks</a> <a href=/4>Photos</a> of our glacier`)
	if got, want := NewTopic([]string{"glacier"}, Keywords{}).LinkFeatures(page), []byte{byte(inAnchor | inContext), 0, byte(inURL), byte(inContext)}; !slices.Equal(got, want) {
		t.Errorf("features %v, want %v", got, want)
	}
}

func TestADetourLowersAChanceButNeverEndsIt(t *testing.T) {
	var m Model
	features := NewFeatures(0, 0, 100, false)
	chances := []float64{m.Predict("http://a.example/x", features)}
	for range 6 {
		features = NewFeatures(0, features, 0, false)
		chances = append(chances, m.Predict("http://a.example/x", features))
	}
	if chances[0] <= chances[1] || chances[1] <= chances[3] || chances[6] < 0.01 || m.Predict("http://a.example/x", features|inAnchor) <= chances[0] {
		t.Errorf("chances %.2f", chances)
	}
}

func TestModelLearnsCuesAndPlaces(t *testing.T) {
	var m Model
	plain, hinted := NewFeatures(0, 0, 0, false), NewFeatures(byte(inAnchor), 0, 0, false)
	for i := range 30 {
		m.Learn(parser.URL(fmt.Sprintf("http://host%d.example/research/%[1]d", i)), plain, 100)
		m.Learn(parser.URL(fmt.Sprintf("http://host%d.example/sport/%[1]d", i)), plain, 0)
		m.Learn(parser.URL(fmt.Sprintf("http://spam%d.example/%[1]d", i)), hinted, 0)
	}
	research, sport, spam := m.Predict("http://new.example/research/1", plain), m.Predict("http://new.example/sport/1", plain), m.Predict("http://new.example/1", hinted)
	if research < 0.7 || sport > 0.3 || spam > 0.3 {
		t.Errorf("research %.2f, sport %.2f, a features that misleads %.2f", research, sport, spam)
	}
}

func TestOneKeywordOfSeveralCannotGiveAFullScore(t *testing.T) {
	topic := NewTopic([]string{"python", "module", "exception", "interpreter"}, Keywords{})
	one, all := topic.Relevance(extract(strings.Repeat("module ", 40)), nil), topic.Relevance(extract(strings.Repeat("python module exception ", 2)), nil)
	if one < OnTopic || one >= convincing || all < convincing {
		t.Errorf("one keyword scores %d, and three %d", one, all)
	}
}

func TestAFewPagesSetAFolderApart(t *testing.T) {
	var m Model
	plain := NewFeatures(0, 0, 0, false)
	for i := range 3 {
		m.Learn(parser.URL(fmt.Sprint("http://a.example/ice/", i)), plain, 90)
		m.Learn(parser.URL(fmt.Sprint("http://a.example/sport/", i)), plain, 0)
	}
	paying, untried, barren := m.Predict("http://a.example/ice/x", plain), m.Predict("http://a.example/new/x", plain), m.Predict("http://a.example/sport/x", plain)
	if paying < 0.5 || paying <= untried || untried < 2*barren {
		t.Errorf("a folder that pays %.2f, one untried %.2f, one that does not %.2f", paying, untried, barren)
	}
}

func TestOnlyATitleIsStressed(t *testing.T) {
	terms := TermsOf(extract("<title>Moraine</title><a href=/>Next</a> <p>Rubble"))
	if terms["moraine"] < leadCount || terms["next"] != 1 || terms["rubble"] != 1 {
		t.Errorf("terms %v", terms)
	}
}

func TestAnAccentMatchesHoweverItIsEncoded(t *testing.T) {
	const composed, decomposed = "n\u00e9v\u00e9", "ne\u0301ve\u0301"
	for keyword, text := range map[string]string{composed: decomposed, decomposed: composed} {
		if got := NewTopic([]string{keyword}, Keywords{}).Relevance(extract(text+" "+text), nil); got < OnTopic {
			t.Errorf("%+q scores %d by %+q", text, got, keyword)
		}
	}
}
