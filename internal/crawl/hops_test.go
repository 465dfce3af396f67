package crawl_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// Slow hosts make pages turn up by a long path first and a shorter one later.
func TestFetchedSetIsThePagesWithinMaxHops(t *testing.T) {
	for seed := range 6 {
		ct.Case(t, fmt.Sprint("web ", seed), func(t *testing.T) {
			c := ct.New(t)
			model := c.Web.Generate(simweb.Spec{Seed: seed, Hosts: 20, PagesPerHost: 10, Slowest: 9 * time.Second, Faults: seed%2 == 1})
			seeds := []string{model.Homes[4], model.Homes[9], model.Homes[12+seed]}
			c.Config.Seeds.URLs = seeds
			c.Config.Scope.MaxHops = 2 + seed%3
			status := c.Run()

			want, answered := model.Distances(seeds, c.Config.Scope.MaxHops), []string{}
			for _, r := range c.Web.Requests() {
				if r.Target != "/robots.txt" && r.Status != http.StatusServiceUnavailable {
					answered = append(answered, r.URL)
				}
			}
			if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), slices.Sorted(slices.Values(answered))); diff != "" {
				t.Errorf("pages (-want +got):\n%s", diff)
			}
			if status.State != api.Finished || status.Pages != int64(len(want)) || status.Queued != 0 {
				t.Errorf("%s with %d pages and %d queued, want finished with %d", status.State, status.Pages, status.Queued, len(want))
			}
			c.WantPolite()
		})
	}
}

func TestAShorterPathFoundLateReachesFurther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://quick.test/", "https://slow.test/")
		c.Config.Scope.MaxHops = 3
		c.Add("quick.test", ct.Site{
			"/": ct.Page("/1"), "/1": ct.Page("/2"), "/2": ct.Page("/3"),
			"/3": ct.Redirect("/3/"), "/3/": ct.Page("/4"), "/4": ct.Page("/5"), "/5": ct.Page("/6"),
		})
		c.Web.Add("slow.test", simweb.Site{Latency: 20 * time.Second, Handler: ct.Site{"/": ct.Page("https://quick.test/3")}})
		c.Run()
		c.WantRequested(append(ct.URLs("https://quick.test", "/ /1 /2 /3 /3/ /4 /5"), "https://slow.test/")...)
	})
}

func TestRaisingMaxHopsContinuesWithoutRepeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: 7, Hosts: 12, PagesPerHost: 10, Slowest: 5 * time.Second})
		c.Config.Seeds.URLs = model.Homes[3:5]
		for _, hops := range []int{0, 1, 3, 3, 4} {
			c.Config.Scope.MaxHops = hops
			status := c.Run()
			c.WantRequested(slices.Collect(maps.Keys(model.Distances(model.Homes[3:5], hops)))...)
			if status.Queued != 0 {
				t.Errorf("%d queued at %d hops", status.Queued, hops)
			}
		}
		c.WantPolite()
		c.WantSound()
	})
}

func TestRedirects(t *testing.T) {
	ct.Case(t, "cost no hop, and move the base of links", func(t *testing.T) {
		c := ct.New(t, "https://a.test/old/lab")
		c.Config.Scope.MaxHops = 1
		c.Add("a.test", ct.Site{"/old/lab": ct.Redirect("/new/lab/"), "/new/lab/": ct.Page("people"), "/new/lab/people": ct.Redirect("/staff"), "/staff": ct.Page("/far")})
		c.Run()
		c.WantRequested(ct.URLs("https://a.test", "/old/lab /new/lab/ /new/lab/people /staff")...)
	})
	ct.Case(t, "end after ten", func(t *testing.T) {
		c := ct.New(t, "https://a.test/0")
		site := ct.Site{}
		for i := range 30 {
			site[fmt.Sprint("/", i)] = ct.Redirect(fmt.Sprint("/", i+1))
		}
		c.Add("a.test", site)
		c.Run()
		c.WantRequested(ct.URLs("https://a.test", "/0 /1 /2 /3 /4 /5 /6 /7 /8 /9 /10")...)
	})
	ct.Case(t, "in a circle are asked once", func(t *testing.T) {
		c := ct.New(t, "https://a.test/1")
		c.Add("a.test", ct.Site{"/1": ct.Redirect("/2"), "/2": ct.Redirect("/1")})
		c.Run()
		c.WantRequested("https://a.test/1", "https://a.test/2")
	})
}

func TestARedirectThatWantsACookie(t *testing.T) {
	gate := func(otherwise http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Cookie") == "seen=1" {
				ct.Page("/inside", "https://b.test/")(w, r)
			} else {
				otherwise(w, r)
			}
		}
	}
	setCookie := ct.Status(302, "Location", "/", "Set-Cookie", "seen=1; Path=/")
	for _, test := range []struct {
		name string
		site ct.Site
		want []string
	}{
		{"to itself", ct.Site{"/": gate(setCookie)}, append(ct.URLs("https://a.test", "/ / /inside"), "https://b.test/")},
		{"by way of another page", ct.Site{"/": gate(ct.Redirect("/check")), "/check": setCookie}, append(ct.URLs("https://a.test", "/ /check / /inside"), "https://b.test/")},
		{"and is never content", ct.Site{"/": setCookie}, ct.URLs("https://a.test", "/ /")},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Add("a.test", test.site)
			c.Add("b.test", ct.Site{"/": ct.Page()})
			c.Run()
			c.WantRequested(test.want...)
			c.WantPolite()
			for _, r := range c.Web.Requests() {
				if r.Host != "a.test" && r.Header.Get("Cookie") != "" {
					t.Errorf("the cookie went to %s", r.URL)
				}
			}
		})
	}
}

func TestBareSeedsFallBackAtNoHopCost(t *testing.T) {
	site := ct.Site{"/": ct.Page("/1"), "/1": ct.Page("/2")}
	for _, test := range []struct {
		name  string
		sites map[string]simweb.Site
		want  string
	}{
		{"https", map[string]simweb.Site{"a.test": {Handler: site}, "www.a.test": {Handler: site}}, "https://a.test"},
		{"http", map[string]simweb.Site{"a.test": {Handler: site, NoTLS: true}, "www.a.test": {Handler: site}}, "http://a.test"},
		{"www, as the name is unknown", map[string]simweb.Site{"www.a.test": {Handler: site}}, "https://www.a.test"},
		{"www, as the name refuses", map[string]simweb.Site{"a.test": {}, "www.a.test": {Handler: site}}, "https://www.a.test"},
		{"www, as the name hangs", map[string]simweb.Site{"a.test": {Handler: site, Latency: time.Hour}, "www.a.test": {Handler: site}}, "https://www.a.test"},
		{"www and http", map[string]simweb.Site{"www.a.test": {Handler: site, NoTLS: true}}, "http://www.a.test"},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "a.test")
			c.Config.Scope.MaxHops, c.Config.Scope.Within = 1, "seed-hosts"
			for host, site := range test.sites {
				c.Web.Add(host, site)
			}
			c.Run()
			c.WantRequested(ct.URLs(test.want, "/ /1")...)
		})
	}
	ct.Case(t, "http, as the certificate is not trusted", func(t *testing.T) {
		c := ct.New(t, "a.test")
		c.Config.Scope.MaxHops, c.Config.Network.CAFile = 0, ""
		c.Add("a.test", site)
		c.Run()
		c.WantRequested("http://a.test/")
	})
	for name, seed := range map[string]string{"not for a URL": "https://a.test/", "not around robots.txt": "b.test"} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, seed)
			c.Web.Add("a.test", simweb.Site{Handler: site, NoTLS: true})
			c.Add("b.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nDisallow: /")})
			c.Add("www.b.test", site)
			if _, err := crawl.Run(t.Context(), c.Config, c.Options); err == nil {
				t.Error("a crawl without a page succeeded")
			}
			c.WantRequested()
		})
	}
}

func TestSeedsFromAReleaseAreReadOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, mirror := ct.New(t), filepath.Join(t.TempDir(), "mirror")
		model := c.Web.Generate(simweb.Spec{Seed: 2, Hosts: 15, PagesPerHost: 4})
		if err := os.CopyFS(mirror, model.Release()); err != nil {
			t.Fatal(err)
		}
		cc := config.DefaultCommonCrawl()
		cc.Mirror, cc.Top, cc.Suffixes = mirror, 100, []string{"edu"}
		c.Config.Seeds.CommonCrawl, c.Config.Scope.MaxHops = cc, 0
		if status := c.Run(); !strings.HasSuffix(status.Release, simweb.ReleaseID) {
			t.Errorf("release %q", status.Release)
		}
		seeds := []string{model.Homes[0], model.Homes[5], model.Homes[7]}
		c.WantRequested(seeds...)

		if err := os.RemoveAll(mirror); err != nil {
			t.Fatal(err)
		}
		c.Config.Scope.MaxHops = 1
		c.Run()
		c.WantRequested(slices.Collect(maps.Keys(model.Distances(seeds, 1)))...)
	})
}
