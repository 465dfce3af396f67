//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/realtext"
)

// askFor gives a crawl its topic in one way: by keywords, or by the examples as URLs or as saved files.
func askFor(t *testing.T, c *crawltest.Crawl, way string, keywords, examples []string, page func(url string) string) {
	t.Helper()
	switch way {
	case "keywords":
		c.Config.Focus.Keywords = keywords
	case "urls":
		c.Config.Focus.Examples = examples
	case "files":
		for _, u := range examples {
			path := filepath.Join(t.TempDir(), "example.html")
			if err := os.WriteFile(path, []byte(page(u)), 0o666); err != nil {
				t.Fatal(err)
			}
			c.Config.Focus.Examples = append(c.Config.Focus.Examples, path)
		}
	}
}

// harvestOf crawls for one manual, and returns the share of the requests that it got. The
// budget is three fifths of its pages, and at most 400. The examples are three of them, at random.
func harvestOf(t *testing.T, c *crawltest.Crawl, w *realtext.Web, m realtext.Manual, keywords, way string) float64 {
	t.Helper()
	pages := slices.Sorted(slices.Values(w.URLs(m)))
	pages = slices.DeleteFunc(pages, func(u string) bool { return strings.Contains(strings.ToLower(w.Page(u)), `http-equiv="refresh"`) })
	simweb.Random(way).Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
	serve(c, "*.example", func(r *http.Request) string { return w.Page("http://" + r.Host + r.RequestURI) })
	c.Config.Seeds.URLs = w.Homes
	c.Config.Scope.MaxPages = int64(min(len(pages)*3/5, size(250, 400)))
	c.Config.Politeness.IPDelay.Duration = 0
	askFor(t, c, way, strings.Fields(keywords), pages[:3], w.Page)
	c.Run()
	var harvest share
	for u := range requests(c) {
		harvest.count(w.ManualAt(u) == m)
	}
	return harvest.value()
}

const aimedHarvest = 0.85

// leastHarvest is what a group's mean must reach. One that has never reached the aim is held to what it has.
func leastHarvest(group, way string) float64 {
	short := map[string]float64{
		"tuned on, fourth, by files":     0.84,
		"tuned on, seventh, by files":    0.72,
		"tuned on, seventh, by keywords": 0.82,
		"held out, fourth, by files":     0.74,
		"held out, fifth, by files":      0.8,
		"held out, fifth, by keywords":   0.84,
		"held out, sixth, by keywords":   0.83,
		"held out, seventh, by keywords": 0.76,
	}
	return cmp.Or(short[group+", by "+way], aimedHarvest)
}

func summary(harvests []float64) (mean, median, worst float64) {
	for _, harvest := range harvests {
		mean += harvest / float64(len(harvests))
	}
	harvests = slices.Sorted(slices.Values(harvests))
	return mean, harvests[len(harvests)/2], harvests[0]
}

// harvestsOn asks for each subject of one web in each way. It returns the harvests by way.
func harvestsOn(t *testing.T, subjects subjects, layout realtext.Layout, add func(string, ...any)) map[string][]float64 {
	t.Helper()
	w := realtext.NewWeb(t, layout, slices.Sorted(maps.Keys(subjects))...)
	harvests := map[string][]float64{}
	for _, m := range slices.Sorted(maps.Keys(subjects)) {
		if subjects[m] == "" {
			continue
		}
		var row string
		for _, way := range []string{"keywords", "files", "urls"} {
			simulate(t, fmt.Sprint(m, " ", way), func(t *testing.T, c *crawltest.Crawl) {
				harvest := harvestOf(t, c, w, m, subjects[m], way)
				harvests[way] = append(harvests[way], harvest)
				row += fmt.Sprintf("\t%.2f", harvest)
			})
		}
		add("%s\t%s%s", m, layout, row)
	}
	return harvests
}

func TestHarvestOnManuals(t *testing.T) {
	add := table(t, "manual\tweb\tkeywords\texample files\texample URLs")
	totals := map[string][]float64{}
	for group, subjects := range sorted(subjectGroups()) {
		harvests := map[string][]float64{}
		for _, layout := range []realtext.Layout{realtext.HostEach, realtext.Scattered} {
			t.Run(fmt.Sprint(group, ", ", layout), func(t *testing.T) {
				for way, some := range harvestsOn(t, subjects, layout, add) {
					harvests[way] = append(harvests[way], some...)
				}
			})
		}
		kind, _, _ := strings.Cut(group, ",")
		for way, all := range sorted(harvests) {
			if mean, _, _ := summary(all); mean < leastHarvest(group, way) {
				t.Errorf("%s, by %s: a mean harvest of %.3f; want %.2f", group, way, mean, leastHarvest(group, way))
			}
			totals[kind+", by "+way] = append(totals[kind+", by "+way], all...)
		}
	}
	for name, all := range sorted(totals) {
		mean, median, worst := summary(all)
		add("%s\t%d crawls\tmean %.3f\tmedian %.2f\tworst %.2f", name, len(all), mean, median, worst)
		if mean < aimedHarvest {
			t.Errorf("all %s: a mean harvest of %.3f; want %.2f", name, mean, aimedHarvest)
		}
	}
}
