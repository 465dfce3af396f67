package crawl_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

const mill = "https://mill.example"

func TestLinksThatAreOnePageOrNone(t *testing.T) {
	var offers []string
	for i := range 8 {
		offers = append(offers, fmt.Sprint("/offer?utm_campaign=", i))
	}
	for name, c := range map[string]struct {
		links []string
		want  string
	}{
		"sessions": {
			[]string{"/a?session=budget-committee-hearing", "/a?session=transport-working-group", "/b?sid=5f1d7c0e9b3a4d26", "/b?sid=0a9c41e7d2b8f365"},
			"/ /a?session=budget-committee-hearing /a?session=transport-working-group /b?sid=5f1d7c0e9b3a4d26",
		},
		"tracking": {append(offers, "/offer?size=2&utm_campaign=1"), "/ /offer?utm_campaign=0 /offer?size=2&utm_campaign=1"},
		"actions":  {[]string{"/?add-to-cart=304", "/account?action=logout&_wpnonce=0fa3e1", "/tips/delete-old-photos", "/?action=show"}, "/ /tips/delete-old-photos /?action=show"},
	} {
		ct.Case(t, name, func(t *testing.T) {
			crawl := ct.New(t, mill+"/")
			crawl.Add("mill.example", ct.Site{"/": ct.Page(c.links...)})
			status := crawl.Run()
			crawl.WantRequested(ct.URLs(mill, c.want)...)
			if status.Links != int64(len(c.links)) {
				t.Errorf("%d links are recorded, of %d", status.Links, len(c.links))
			}
		})
	}
}

func TestInstantRefreshCostsNoHop(t *testing.T) {
	ct.Case(t, "at the hop limit", func(t *testing.T) {
		c := ct.New(t, mill+"/")
		c.Config.Scope.MaxHops = 1
		c.Add("mill.example", ct.Site{
			"/":       ct.Page("/header", "/meta", "/slow"),
			"/header": ct.Status(http.StatusOK, "Refresh", "0; url=/start"),
			"/meta":   ct.Markup(`<meta http-equiv=refresh content="0;url=/start-too">`),
			"/slow":   ct.Markup(`<meta http-equiv=refresh content="300;url=/later">`),
			"/start":  ct.Page("/further"),
		})
		c.Run()
		c.WantRequested(ct.URLs(mill, "/ /header /meta /slow /start /start-too")...)
	})
	ct.Case(t, "without end", func(t *testing.T) {
		c := ct.New(t, mill+"/0")
		c.Config.Scope.MaxHops = 0
		site := ct.Site{}
		for i := range 30 {
			site[fmt.Sprint("/", i)] = ct.Status(http.StatusOK, "Refresh", fmt.Sprint("0; url=/", i+1))
		}
		c.Add("mill.example", site)
		c.Run()
		if got := c.Requested(); len(got) != 11 {
			t.Errorf("requested %v", got)
		}
	})
}

func TestBytesTellWhatASeedIs(t *testing.T) {
	const page = mill + "/listed"
	const sitemap = "<urlset><url><loc>" + page + "</loc></url></urlset>"
	for name, seed := range map[string]http.HandlerFunc{
		"a sitemap as text": ct.Text(sitemap),
		"a sitemap as HTML": ct.Body("text/html", "Warning: no cache\n"+sitemap),
		"a sitemap in gzip": ct.Body("application/gzip", string(warctest.Gzip(sitemap))),
		"a list":            ct.Text(page + "\n"),
		"a feed as HTML":    ct.Body("text/html", "<rss><channel><item><link>"+page+"</link></item></channel></rss>"),
		"XHTML as XML":      ct.Body("text/xml", `<?xml version="1.0"?><html><body><a href="/listed"/></body></html>`),
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, mill+"/seed.gz")
			c.Add("mill.example", ct.Site{"/seed.gz": seed, "/listed": ct.Text(mill + "/only-named\n")})
			c.Run()
			c.WantRequested(mill+"/seed.gz", page)
		})
	}
}

func TestSeedThatHasMoved(t *testing.T) {
	const firm = "https://www.newfirm.example"
	moved := func(to string) ct.Site { return ct.Site{"/": ct.Status(http.StatusMovedPermanently, "Location", to)} }
	ct.Case(t, "takes its scope along only to a home page", func(t *testing.T) {
		seeds := []string{mill + "/", "https://oldfirm.example/", "https://shop.example/", "https://away.example/"}
		c := ct.New(t, seeds...)
		c.Config.Scope.Within = "seed-hosts"
		c.Config.Scope.MaxHops = 1
		c.Add("mill.example", ct.Site{"/": ct.Page(firm + "/linked-before")})
		c.Add("oldfirm.example", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(5 * time.Second)
			moved(firm+"/").ServeHTTP(w, r)
		}})
		c.Add("shop.example", moved("https://social.example/u/shop"))
		c.Add("away.example", ct.Site{"/": ct.Redirect("https://social.example/")})
		c.Add("www.newfirm.example", ct.Site{"/": ct.Page("/about"), "/about": ct.Page("/team")})
		c.Add("social.example", ct.Site{})
		c.Run()
		want := slices.Concat(seeds, ct.URLs(firm, "/ /about /linked-before"))
		c.WantRequested(want...)

		c.Config.Scope.MaxHops = 2
		c.Run()
		c.WantRequested(append(want, firm+"/team")...)
	})
}
