package crawl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func hint(href string) string { return fmt.Sprintf(`<p><a href="%s">glacier</a>`, href) }

func onGlaciers() string { return "<p>" + strings.Repeat("glacier ", 10) }

// One hint into /ads misleads, which puts the others back until a good page repeats them.
func TestAURLThatWasPutBackRisesWithABetterLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		site := ct.Site{"/ads/1": ct.Page(), "/ads/2": ct.Page(), "/ads/3": ct.Page(), "/ads/4": ct.Page()}
		ads := hint("/ads/1") + hint("/ads/2") + hint("/ads/3") + hint("/ads/4")
		var others []string
		for i := range 10 {
			others = append(others, fmt.Sprintf("/other%d/", i))
			site[others[i]] = ct.Page()
		}
		site["/"] = ct.Markup(ads+`<p><a href="/ice/">Read</a> of a glacier`, others...)
		site["/ice/"] = ct.Markup(onGlaciers() + ads)
		c.Add("a.test", site)
		c.Config.Focus.Keywords = []string{"glacier"}
		c.Run()

		requested := c.Requested()
		good := slices.Index(requested, "https://a.test/ice/")
		if !strings.Contains(requested[good+1], "/ads/") {
			t.Errorf("requests: %q", requested)
		}
	})
}

// All three hosts offer a hint. While slow.test waits out its delay, one misleads and one leads to the topic.
func TestAHostWhoseBestURLHasFallenGivesUpItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const advert = "/ads/paid/summer/travel/offers/1"
		c := ct.New(t, "https://ads.test/", "https://ice.test/", "https://slow.test/")
		c.Add("ads.test", ct.Site{"/": ct.Markup(hint(advert)), advert: ct.Page()})
		c.Add("slow.test", ct.Site{"/": ct.Markup(hint(advert)), "/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 3\n")})
		ice := ct.Site{"/": ct.Markup(hint("/glacier")), "/glacier": ct.Markup(onGlaciers() + hint("/0"))}
		for i := range 10 {
			ice[fmt.Sprint("/", i)] = ct.Markup(onGlaciers() + hint(fmt.Sprint("/", i+1)))
		}
		c.Add("ice.test", ice)
		c.Config.Focus.Keywords = []string{"glacier"}
		c.Config.Scope.MaxHops = 20
		c.Config.Scope.MaxPages = 12
		c.Run()

		if requested := c.Requested(); len(requested) != 12 || slices.Contains(requested, "https://slow.test"+advert) {
			t.Errorf("requests: %q", requested)
		}
	})
}
