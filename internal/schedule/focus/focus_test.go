package focus

import (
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

func relevance(topic *Topic, html string) uint8 {
	score, _ := topic.Score(extract(html), nil)
	return score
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
		if got := relevance(topic, html); got >= OnTopic != want {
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

func TestOneKeywordOfSeveralCannotGiveAFullScore(t *testing.T) {
	topic := NewTopic([]string{"python", "module", "exception", "interpreter"}, Keywords{})
	one, all := relevance(topic, strings.Repeat("module ", 40)), relevance(topic, strings.Repeat("python module exception ", 2))
	if one < OnTopic || one >= convincing || all < convincing {
		t.Errorf("one keyword scores %d, and three %d", one, all)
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
		if got := relevance(NewTopic([]string{keyword}, Keywords{}), text+" "+text); got < OnTopic {
			t.Errorf("%+q scores %d by %+q", text, got, keyword)
		}
	}
}
