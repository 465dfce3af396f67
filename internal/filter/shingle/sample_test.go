package shingle

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

func TestASampleIsEveryShingleUpToItsLimit(t *testing.T) {
	random, s := simweb.Random("shingles"), new(sampler)
	for _, distinct := range []int{0, 1, 30, usualSample, usualSample + 1, 500, 20_000} {
		for _, repeats := range []int{1, 7} {
			for _, shift := range []int{0, 12} { // which crowds them into a few slots
				var all []shingle
				for range distinct {
					all = append(all, shingle(^(random.Uint32()>>shift))&^placeBits)
				}
				got, limit := s.sample(slices.Repeat(all, repeats), usualSample)
				slices.Sort(all)
				all = slices.Compact(all)
				want := slices.DeleteFunc(slices.Clone(all), func(s shingle) bool { return s > limit })
				if !slices.Equal(got, want) || len(got) > usualSample || len(got) < min(len(all), usualSample*3/4) {
					t.Errorf("%d shingles, %d times, shifted by %d: the sample has %d, and %d are within its limit", distinct, repeats, shift, len(got), len(want))
				}
			}
		}
	}
}

func TestShinglesKnowTheirPlace(t *testing.T) {
	const body = `<nav><a href=1>ice rock and scree</a>You are now here</nav>ice <a href=2>snow and firn</a> melt at 0 degrees`
	page, text := extract("http://a.example/", body), NewText()
	text.ReadPage(&page)
	var places []shingle
	for _, s := range text.cutShingles() {
		places = append(places, s.place())
	}
	if want := []shingle{inLinks, inLinks, inLinks, inProse, inProse, inProse, inMenus, inMenus}; !slices.Equal(places, want) {
		t.Errorf("the places are %v; want %v", places, want)
	}
}

func TestSamplesMeasureSimilarity(t *testing.T) {
	sketch := func(text string) Sketch { return read(text).sketch(1, 0, 0, 0) }
	for _, size := range []int{30, 300, 3000} {
		for _, want := range []float64{0, 0.5, 0.9, 1} {
			const pairs = 20
			shared := int(2 * want / (1 + want) * float64(size))
			var similarity float64
			for i := range pairs {
				common := prose(fmt.Sprint("common", i), shared+2)
				c := compare(sketch(common+prose(fmt.Sprint("a", i), size-shared)), sketch(common+prose(fmt.Sprint("b", i), size-shared)), [2]*template{{}, {}})
				similarity += c.content.jaccard() / pairs
			}
			if math.Abs(similarity-want) > 0.04 {
				t.Errorf("sets of %d that share %.1f seem to share %.2f", size, want, similarity)
			}
		}
	}
}

func TestAPageThatIsMostlyTemplateHasALargerSample(t *testing.T) {
	m := newTestCrawl(t).memory
	for i, want := range []int{usualSample, usualSample, largestSample} {
		page := testPage{"http://a.example/", "", prose("menu", 3000) + prose(fmt.Sprint(i), 100)}
		if got := page.sketch(m).size(); got != want {
			t.Errorf("page %d has a sample of %d; want %d", i, got, want)
		}
	}
}
