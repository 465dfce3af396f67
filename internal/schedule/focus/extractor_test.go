package focus

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

func termsWith(key, more string) Terms {
	common := strings.Repeat("you will find the weather here ", 3)
	return CountTerms([]byte(common + simweb.Words(simweb.Random(key), 300) + " " + more))
}

func listOf(k Keywords) (words []string) {
	for _, keyword := range k.Words {
		words = append(words, keyword.Word)
	}
	return words
}

// glaciology has three examples, and just enough other pages.
func glaciology(t *testing.T) *Extractor {
	t.Helper()
	x := new(Extractor)
	for i := range 3 {
		x.AddExample(termsWith(fmt.Sprint("example", i), strings.Repeat(" moraine 2031 氷河", 3)))
	}
	for i := 0; x.IsYoung(); i++ {
		if got := x.keywords(nil).Words; got != nil {
			t.Fatalf("%v, with nothing to compare", got)
		}
		menu := CountTerms([]byte("moraine studies, 氷河, staff"))
		x.addPage(menu, menu[""], 0, 0)
		x.addPage(termsWith(fmt.Sprint("far", i), ""), 0, 0, 0)
	}
	return x
}

func TestExtractorFindsWhatSetsExamplesApart(t *testing.T) {
	keywords := glaciology(t).keywords(nil)
	words := listOf(keywords)
	isCommon := func(word string) bool { return slices.Contains([]string{"you", "will", "weather", "2031"}, word) }
	if !slices.Contains(words[:3], "moraine") || !slices.Contains(words[:3], "氷河") || slices.ContainsFunc(words, isCommon) {
		t.Errorf("keywords %q", words)
	}
	topic := NewTopic(nil, keywords)
	like, unlike := topic.likeness(termsWith("like", "moraine moraine 氷河 氷河"), Profile{}), topic.likeness(termsWith("unlike", ""), Profile{})
	if percent(like) < OnTopic || percent(unlike) >= OnTopic {
		t.Errorf("a page like the examples scores %.2f, and another %.2f", like, unlike)
	}
}

func TestPagesFoundAddNoWords(t *testing.T) {
	x := glaciology(t)
	for i := range 50 {
		x.addPage(termsWith(fmt.Sprint("found", i), "moraine moraine football football"), 0, NewFeatures(0, 0, 100, false), 90)
	}
	if words := listOf(x.keywords(nil)); words[0] != "moraine" || slices.Contains(words, "football") {
		t.Errorf("keywords %q", words)
	}
}

// The first release stored sums of counts, under the same numbers.
func TestSumsOfTheFirstReleaseStillGiveKeywords(t *testing.T) {
	x := Extractor{
		Examples:   Frequencies{"": 900, "the": 60, "moraine": 9},
		Background: Frequencies{"": 3000, "the": 200, "staff": 12},
		Others:     10,
	}
	for range 2 { // the second changes nothing
		x.upgrade()
		words := listOf(x.keywords(frequenciesOf(map[string]int{"": 300, "the": 20, "crevasse": 12})))
		slices.Sort(words)
		if !slices.Equal(words, []string{"crevasse", "moraine"}) {
			t.Errorf("keywords %q", words)
		}
	}
}

// The background is terse, so it lacks the words of any prose.
func TestWordsOfAnyProseAreNoKeywords(t *testing.T) {
	x := new(Extractor)
	for range 3 {
		x.AddExample(CountTerms([]byte("\nyou should have the moraine, because otherwise you cannot")))
	}
	for i := 0; x.IsYoung(); i++ {
		x.addPage(CountTerms([]byte(simweb.Words(simweb.Random(fmt.Sprint(i)), 300))), 0, 0, 0)
	}
	if words := listOf(x.keywords(nil)); !slices.Equal(words, []string{"moraine"}) {
		t.Errorf("keywords %q", words)
	}
}
