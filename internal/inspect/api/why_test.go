package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func pages(bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch body, ok := bodies[r.URL.Path]; {
		case !ok:
			http.NotFound(w, r)
		case body == "500":
			w.WriteHeader(http.StatusInternalServerError)
		case strings.HasPrefix(body, "/"):
			http.Redirect(w, r, body, http.StatusFound)
		default:
			fmt.Fprint(w, body)
		}
	}
}

func TestWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "http://a.test/", "plain.test", "http://blocked.test/", "http://slow.test/")
		c.Config.Scope.Exclude, c.Config.Scope.Block = []string{"/logout"}, []string{"blocked.test"}
		c.Config.Scope.MaxPagesPerHost = 10
		c.Web.Handle("a.test", pages(map[string]string{
			"/robots.txt": "User-agent: *\nAllow: /one\nDisallow: /private\nSitemap: http://a.test/map.xml",
			"/": `<a href=/one>1</a> <a href=/private>p</a> <a href=/logout>l</a> <a rel=nofollow href=/ad>ad</a> <img src=/i.png>
				<a href=/moved>m</a> <a href=/broken>b</a> <a href=/f.zip>z</a> <a href=http://gone.test/>g</a> <a href=http://wide.test/>w</a>`,
			"/one": `<a href=/two>2</a>`, "/two": `<a href=/three>3</a>`, "/moved": "/target", "/target": "here", "/broken": "500", "/near": "near",
			"/map.xml": "<urlset/>",
		}))
		c.Web.Handle("wide.test", fan(20))
		c.Web.Add("plain.test", simweb.Site{NoTLS: true, Handler: pages(map[string]string{"/": `<a href=http://a.test/>a</a>`})})
		// This seed answers long after late.test has been fetched at hop 2.
		c.Web.Add("slow.test", simweb.Site{Latency: 20 * time.Second, Handler: pages(map[string]string{"/": `<a href=http://late.test/>late</a>`})})
		c.Web.Handle("late.test", pages(map[string]string{"/": `<a href=/child>c</a>`, "/child": `<a href=/far>f</a>`}))
		c.Web.Handle("early.test", pages(map[string]string{"/": `<a href=/1>1</a>`, "/1": `<a href=http://late.test/>late</a>`}))
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://early.test/")
		c.Run()

		client := api.NewClient(c.Dir())
		for _, want := range []struct{ url, fate, rule, chain, mentions string }{
			{"http://a.test/one#top", api.Fetched, "", "seed anchor", "allowed by line 2, Allow: /one"},
			{"a.test/two", api.Fetched, "", "seed anchor anchor", "at hop 2"},
			{"http://a.test/target", api.Fetched, "", "seed anchor redirect", "at hop 1"},
			{"http://a.test/map.xml", api.Fetched, "", "seed sitemap", "at hop 0"},
			{"plain.test", api.Fetched, "", "seed fallback", "http://plain.test/"},
			{"http://late.test/child", api.Fetched, "", "seed anchor anchor", "http://slow.test/, given by name"},
			{"http://late.test/far", api.KeptOut, "max_hops", "seed anchor anchor anchor", "slow.test"},
			{"http://a.test/three", api.KeptOut, "max_hops", "seed anchor anchor anchor", ""},
			{"http://a.test/private", api.KeptOut, "robots", "seed anchor", "forbidden by line 3, Disallow: /private"},
			{"http://a.test/logout", api.KeptOut, "exclude", "seed anchor", "/logout"},
			{"http://a.test/ad", api.KeptOut, "nofollow", "seed anchor", ""},
			{"http://a.test/i.png", api.KeptOut, "assets", "seed embed", ""},
			{"http://a.test/f.zip", api.KeptOut, "assets", "seed anchor", ".zip"},
			{"http://blocked.test/", api.KeptOut, "block", "seed", ""},
			{"http://gone.test/", api.Failed, "robots-unreachable", "seed anchor", ""},
			{"http://a.test/broken", api.Queued, "", "seed anchor", "owed: its last try ended in status 500"},
			{"http://wide.test/19", api.Queued, "", "seed anchor anchor", "max_pages_per_host"},
			{"http://a.test/near", api.Unseen, "", "", "Never seen"},
			{"http://blocked.test/other", api.Unseen, "block", "", "would be kept out"},
		} {
			why, err := client.Why(t.Context(), want.url)
			if err != nil {
				t.Fatal(err)
			}
			var chain []string
			for _, step := range why.Chain {
				chain = append(chain, step.Via)
			}
			rule, text := "", fmt.Sprint(why.URL, why.Summary, why.Seed, why.Robots, why.Next)
			if why.Refusal != nil {
				rule = why.Refusal.Rule
			}
			if why.Fate != want.fate || rule != want.rule || strings.Join(chain, " ") != want.chain || !strings.Contains(text, want.mentions) {
				t.Errorf("%s, rule %q, chain %q, %s\nwant %v", why.Fate, rule, chain, text, want)
			}
		}
		if why, _ := client.Why(t.Context(), "http://a.test/broken"); len(why.Visits) != 1+c.Config.Network.Retries {
			t.Errorf("the visits of a page that kept failing: %v", why.Visits)
		}
	})
}

func TestWhyTellsWhatWasLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "http://a.test/long", "http://a.test/garbled")
		c.Config.Network.MaxBody = 4096
		c.Add("a.test", crawltest.Site{
			"/long":    crawltest.Text(strings.Repeat("long ", 1000)),
			"/garbled": crawltest.WithHeader(crawltest.Text("\x1f\x8bgarbled text"), "Content-Encoding", "gzip"),
		})
		c.Run()
		for url, want := range map[string]string{"http://a.test/long": "cut short (length)", "http://a.test/garbled": "gzip"} {
			if why, err := api.NewClient(c.Dir()).Why(t.Context(), url); err != nil || !strings.Contains(fmt.Sprint(why.Visits), want) {
				t.Errorf("%s: %v, %v", url, why.Visits, err)
			}
		}
	})
}

// Hosts answer at different speeds, so pages are met out of order and their hops fall.
func TestChainsAreShortest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: 3, Hosts: 12, PagesPerHost: 12, Slowest: 9 * time.Second})
		c.Config.Seeds.URLs, c.Config.Scope.MaxHops, c.Config.Traps.Enabled = model.Homes[:5], 3, false
		c.Config.Discovery.Sitemaps, c.Config.Discovery.Feeds = false, false
		c.Run()
		client, hops := api.NewClient(c.Dir()), model.Distances(c.Config.Seeds.URLs, 3)
		if len(hops) < 50 {
			t.Fatalf("only %d pages to explain", len(hops))
		}
		for url, hop := range hops {
			why, err := client.Why(t.Context(), url)
			if err != nil || why.Seed == nil || int(why.Chain[len(why.Chain)-1].Hop) != hop {
				t.Fatalf("%s is at hop %d: %+v, %v", url, hop, why, err)
			}
			links := 0
			for i, step := range why.Chain[1:] {
				from := model.Pages[string(why.Chain[i].URL)]
				if !slices.Contains(from.Links, string(step.URL)) {
					t.Errorf("%s does not link to %s", why.Chain[i].URL, step.URL)
				}
				if !from.Redirect {
					links++
				}
			}
			if links != hop {
				t.Errorf("%s is at hop %d, and its chain has %d links", url, hop, links)
			}
		}
	})
}
