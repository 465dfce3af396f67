//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

type pageFunc = func(r *http.Request) string

func number(s string) int {
	n, _ := strconv.Atoi(strings.Trim(s, "/.html"))
	return n
}

// calendar shows a month, with a link to each day and to the months and years around it.
func calendar(monthName func(time.Time) string, href func(time.Time, bool) string, parse func(*http.Request) (time.Time, bool)) pageFunc {
	var visitors atomic.Int64
	return func(r *http.Request) string {
		day, isDay := parse(r)
		if day.IsZero() {
			day = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
		}
		page := fmt.Sprintf("<h1>%s %d</h1><p>Nothing is planned. You are visitor %d.</p>", monthName(day), day.Year(), 7000+visitors.Add(1))
		for _, months := range []int{-12, -1, 1, 12} {
			other := day.AddDate(0, months, 0)
			page += link(href(other, false), monthName(other))
		}
		for d := day; !isDay && d.Month() == day.Month(); d = d.AddDate(0, 0, 1) {
			page += link(href(d, true), strconv.Itoa(d.Day()))
		}
		return dressed("calendar", 200, page)
	}
}

// facets lists some of the same items, in an order that the query decides.
func facets(items, shown int, format string) pageFunc {
	return func(r *http.Request) string {
		page := "<h1>Results for " + r.URL.RawQuery + "</h1>"
		for _, i := range simweb.Random(r.URL.RawQuery).Perm(items)[:shown] {
			page += fmt.Sprintf(format, simweb.Words(simweb.Random(fmt.Sprint("item", i)), 6))
		}
		for _, facet := range strings.Fields("colour size brand sort view") {
			for value := range 5 {
				query := r.URL.Query()
				query.Set(facet, string(rune('a'+value)))
				page += link("/shop?"+query.Encode(), facet)
			}
		}
		return dressed("shop", 100, page)
	}
}

// sessions is a site of twenty pages that gives each visit a new token.
func sessions(href func(name, token string) string) pageFunc {
	var visits atomic.Int64
	names := strings.Fields("about news staff jobs press legal maps shop help team blog docs faq shows tours rooms menus books films games")
	return func(r *http.Request) string {
		token := fmt.Sprintf("%016x%08x", simweb.Random(fmt.Sprint(visits.Add(1))).Uint64(), visits.Load())
		own := slices.IndexFunc(names, func(name string) bool { return strings.Contains(r.URL.Path, name) })
		page := prose(fmt.Sprint("session", own), 80) + "<p>Session " + token
		for _, name := range names {
			page += link(href(name, token), name)
		}
		return dressed("portal", 60, page)
	}
}

func traps() map[string]pageFunc {
	finnish := strings.Fields("tammikuu helmikuu maaliskuu huhtikuu toukokuu kesäkuu heinäkuu elokuu syyskuu lokakuu marraskuu joulukuu")
	return map[string]pageFunc{
		"calendar in paths": calendar(func(t time.Time) string { return t.Month().String() },
			func(t time.Time, isDay bool) string {
				return t.Format(map[bool]string{false: "/cal/2006/01", true: "/cal/2006/01/02"}[isDay])
			},
			func(r *http.Request) (time.Time, bool) {
				t, _ := time.Parse("/cal/2006/01", r.URL.Path[:min(len(r.URL.Path), 12)])
				return t, len(r.URL.Path) > 12
			}),
		"calendar in Finnish, by timestamp": calendar(func(t time.Time) string { return finnish[t.Month()-1] },
			func(t time.Time, isDay bool) string { return fmt.Sprintf("/index.php?day=%t&t=%d", isDay, t.Unix()) },
			func(r *http.Request) (time.Time, bool) {
				return time.Unix(int64(number(r.FormValue("t"))), 0).UTC(), r.FormValue("day") == "true"
			}),
		"calendar by week number": func(r *http.Request) string {
			day, err := time.Parse(time.DateOnly, r.FormValue("from"))
			if err != nil {
				day = time.Date(2026, 5, 4, 0, 0, 0, 0, time.UTC)
			}
			year, week := day.ISOWeek()
			return dressed("log", 60, fmt.Sprintf("<h2>No changes in week %d-%02d, which begins on %s</h2>", year, week, day.Format(time.DateOnly))+
				link("/log?from="+day.AddDate(0, 0, -7).Format(time.DateOnly), "Earlier")+link("/log?from="+day.AddDate(0, 0, 7).Format(time.DateOnly), "Later"))
		},
		"year counter": func(r *http.Request) string {
			y := number(r.FormValue("y"))
			return "<p>There are no events this year." + link(fmt.Sprint("/events?y=", y+1), "next") + link(fmt.Sprint("/events?y=", y-1), "previous")
		},
		"calendar with a clock and a request id": func(r *http.Request) string {
			week, random := number(r.FormValue("week")), simweb.Random(r.RequestURI)
			return dressed("rooms", 80, fmt.Sprintf("<h2>Week %d</h2><p>No bookings.</p><p>Made at %s in 0.%04d s by web%d, request %08x</p>",
				week, time.Now().Format(time.RFC1123), random.IntN(1e4), random.IntN(4), random.Uint32())+
				link(fmt.Sprint("/book?week=", week+1), "Later")+link(fmt.Sprint("/book?week=", week-1), "Earlier"))
		},
		"calendar with a saying of the day": func(r *http.Request) string {
			day := number(strings.TrimPrefix(r.URL.Path, "/day/"))
			saying := prose(fmt.Sprint("saying", simweb.Random(r.URL.Path).IntN(12)), 14)
			return dressed("almanac", 80, saying+fmt.Sprintf(`<img src="/pixel.png?%d">`, day)+link(fmt.Sprint("/day/", day+1), "Tomorrow"))
		},
		"facets with prices and counts": func(r *http.Request) string {
			random, page := simweb.Random(r.RequestURI), ""
			for _, i := range random.Perm(40)[:12] {
				page += fmt.Sprintf("<tr><td>%s<td>$%d.99", simweb.Words(simweb.Random(fmt.Sprint("item", i)), 4), 10+i*7)
			}
			for _, tag := range strings.Fields("red blue green small large cotton wool sale new kids") {
				page += link(path.Join(r.URL.Path, tag)+"/", fmt.Sprintf("%s (%d)", tag, random.IntN(40)))
			}
			return dressed("boutique", 100, page)
		},
		"short token in the query": sessions(func(name, token string) string { return "/" + name + "?sid=" + token[:8] }),
		"wildcard subdomains with pages": func(r *http.Request) string {
			page := prose(r.URL.Path, 50) + link("/about", "About") + link("/contact", "Contact") + link("/terms", "Terms")
			for i := range 3 {
				page += link(fmt.Sprintf("http://shop%d.site.example/", simweb.Random(fmt.Sprint(r.Host, i)).Uint32()), "Another shop")
			}
			return page
		},
		"endless relative path": func(*http.Request) string { return dressed("lab", 60, link("lab/docs/", "docs")) },
		"endless branching paths": func(*http.Request) string {
			return dressed("lab", 60, link("a/", "a")+link("b/", "b")+link("c/", "c")+link("d/", "d"))
		},
		"named session id":              sessions(func(name, token string) string { return "/" + name + ";jsessionid=" + token }),
		"token in the query":            sessions(func(name, token string) string { return "/" + name + "?v=" + token }),
		"token in the path":             sessions(func(name, token string) string { return "/" + token + "/" + name + ".html" }),
		"facets, a page of the items":   facets(60, 20, "<li>%s"),
		"facets, all items in one line": facets(30, 30, "<span>%s</span> "),
		"soft 404 with invented links": func(r *http.Request) string {
			random := simweb.Random(r.URL.Path)
			page := "<h1>Sorry</h1><p>We could not find " + r.URL.Path + " on this server.</p>"
			for range 3 {
				page += link("/"+strings.ReplaceAll(simweb.Words(random, 3), " ", "/"), "Try this")
			}
			return dressed("sorry", 100, page)
		},
		"pager that escapes its own query": func(r *http.Request) string {
			return dressed("pager", 60, link("/list?"+strings.ReplaceAll(r.URL.RawQuery, "&", "&amp;")+"&page=2", "next"))
		},
		"wildcard subdomains": func(r *http.Request) string {
			page, random := "<h1>Welcome to "+r.Host+"</h1>", simweb.Random(r.Host)
			for range 10 {
				page += link("http://"+strings.ReplaceAll(simweb.Words(random, 3), " ", "-")+".site.example/", "More")
			}
			return dressed("parked", 100, page)
		},
	}
}

func TestTraps(t *testing.T) {
	const limit = 100
	add, all := table(t, "trap\trequests\tstopped by"), traps()
	check := func(t *testing.T, c *crawltest.Crawl, name, rule string) {
		c.Config.Seeds.URLs = []string{"http://site.example/"}
		c.Config.Scope.MaxDuration.Duration = time.Hour // so that a failure ends too
		status := c.Run()
		c.Inspect(func(l *ledger.View) {
			var rules []string
			for trap := range l.Traps() {
				rules = append(rules, trap.Rule)
				if len(trap.Samples) == 0 || trap.URLs == 0 {
					t.Errorf("%+v is reported without evidence", trap)
				}
			}
			rule = cmp.Or(strings.Join(slices.Compact(slices.Sorted(slices.Values(rules))), ", "), rule)
		})
		cost := len(c.Web.Requests())
		add("%s\t%d\t%s", name, cost, rule)
		if cost > limit || status.State != "finished" || rule == "" {
			t.Errorf("%d requests, ending as %q by rule %q; want at most %d, finished, and a rule", cost, status.State, rule, limit)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			serve(c, "site.example", all[name])
			serve(c, "*.site.example", all[name])
			check(t, c, name, map[string]string{"named session id": "one key for all sessions", "calendar with a saying of the day": "max_hops"}[name])
		})
	}
	simulate(t, "endless redirects", func(t *testing.T, c *crawltest.Crawl) {
		c.Web.Handle("site.example", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, fmt.Sprint("/", number(r.URL.Path)+1), http.StatusFound)
		})
		check(t, c, "endless redirects", "chain")
	})
}

// realSite has the URLs of a trap, and pages that are all worth having.
type realSite struct {
	pages int
	page  pageFunc
}

func realSites() map[string]realSite {
	items := size(200, 4000)
	catalogue := func(item func(i int) (name, details string)) realSite {
		return realSite{1 + items/20 + items, func(r *http.Request) string {
			if id, ok := strings.CutPrefix(r.URL.Path, "/item/"); ok {
				name, details := item(number(id))
				return dressed("store", 1500, "<h1>"+name+"</h1>"+details)
			}
			n, page := number(r.FormValue("page")), ""
			for i := n * 20; i < min(n*20+20, items); i++ {
				name, _ := item(i)
				page += link(fmt.Sprint("/item/", i), name)
			}
			for next := n + 1; next <= min(n+5, items/20); next++ {
				page += link(fmt.Sprint("/list?page=", next), strconv.Itoa(next))
			}
			return dressed("store", 1500, page)
		}}
	}
	archive := func(year, month, day string) realSite { // only the days have any text
		pages := map[string]string{}
		for i := range 11 * 12 {
			y, m := 2010+i/12, 1+i%12
			yearURL := fmt.Sprintf(year, y)
			monthURL := yearURL + fmt.Sprintf(month, m)
			dayURL := monthURL + fmt.Sprintf(day, 15)
			if m == 1 {
				pages["/"] += link(yearURL, strconv.Itoa(y))
			}
			pages[yearURL] += link(monthURL, time.Month(m).String())
			pages[monthURL], pages[dayURL] = link(dayURL, "15"), prose(dayURL, 60)
		}
		return realSite{len(pages), func(r *http.Request) string { return dressed("gazette", 100, pages[r.RequestURI]) }}
	}
	const days = 240
	first := time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC)
	return map[string]realSite{
		"catalogue in a heavy template": catalogue(func(i int) (string, string) {
			return simweb.Words(simweb.Random(fmt.Sprint("name", i)), 3), prose(fmt.Sprint("item", i), 12)
		}),
		"catalogue of part numbers":        catalogue(func(i int) (string, string) { return fmt.Sprint("Part ", 50000+7*i), fmt.Sprint("<p>Price ", i%90) }),
		"archive of bare years and months": archive("/%d/", "%02d/", "%02d/"),
		"the same, by query":               archive("/archive?y=%d", "&m=%d", "&d=%d"),
		"photo album": {1 + 200, func(r *http.Request) string {
			n := number(strings.TrimPrefix(r.URL.Path, "/photo"))
			if r.URL.Path == "/" {
				n = -1
			}
			return dressed("album", 40, fmt.Sprintf(`<img src="/files/DSC%04d.JPG"><p>Photo %d of 200</p>`, n, n+1)+link(fmt.Sprint("/photo/", min(n+1, 199)), "Next"))
		}},
		"daily tables of figures": {150, func(r *http.Request) string {
			n, random, page := number(r.FormValue("day")), simweb.Random(r.RequestURI), "<table>"
			for hour := range 24 {
				page += fmt.Sprintf("<tr><td>%d:00<td>%d", hour, random.IntN(100_000))
			}
			return dressed("exchange", 60, page+"</table>"+link(fmt.Sprint("/trades?day=", min(n+1, 149)), "Next day"))
		}},
		"catalogue whose items link on": {items, func(r *http.Request) string {
			n := number(strings.TrimPrefix(r.URL.Path, "/item/"))
			page := fmt.Sprintf("<h1>%s</h1><p>In stock: %d</p>", simweb.Words(simweb.Random(fmt.Sprint("name", n)), 5), n%17)
			for _, next := range []int{2*n + 1, 2*n + 2} {
				if next < items {
					page += link(fmt.Sprint("/item/", next), "Similar")
				}
			}
			return dressed("store", 300, page)
		}},
		"listing of 200 pages": {200, func(r *http.Request) string {
			n := number(r.FormValue("y"))
			return dressed("list", 100, prose(fmt.Sprint("list", n), 40)+link(fmt.Sprint("/events?y=", min(n+1, 199)), "next"))
		}},
		"dated archive with empty weeks": {1 + days, func(r *http.Request) string {
			day, err := time.Parse("/2006/01/02/", r.URL.Path)
			if err != nil {
				day = first.AddDate(0, 0, -1)
			}
			n, page := int(day.Sub(first).Hours()/24), "<h1>"+day.Format("2 January 2006")+"</h1>"
			if n%60 < 20 {
				page += prose(r.URL.Path, 60)
			}
			return dressed("diary", 200, page+link(first.AddDate(0, 0, min(n+1, days-1)).Format("/2006/01/02/"), "Next day"))
		}},
		"bare index pages that lead to articles": {2 * 150, func(r *http.Request) string {
			if strings.HasPrefix(r.URL.Path, "/read") {
				return dressed("journal", 100, prose(r.URL.Path, 80))
			}
			n := number(r.FormValue("issue"))
			return dressed("journal", 100, link(fmt.Sprint("/read/", n), "Read")+link(fmt.Sprint("/?issue=", min(n+1, 149)), "Next"))
		}},
	}
}

func TestTrapsSpareRealSites(t *testing.T) {
	add, all := table(t, "real site\tpages\tfetched"), realSites()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			c.Config.Seeds.URLs, c.Config.Scope.MaxHops = []string{"http://site.example/"}, 1000
			serve(c, "site.example", all[name].page)
			status := c.Run()
			add("%s\t%d\t%d", name, all[name].pages, status.Pages)
			if status.Pages != int64(all[name].pages) {
				t.Errorf("fetched %d of %d pages; skipped %v", status.Pages, all[name].pages, status.Skipped)
			}
		})
	}
}

func TestTrapsWithinARealSite(t *testing.T) {
	const articles = 150
	for _, name := range []string{"calendar in paths", "soft 404 with invented links", "facets, a page of the items"} {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			trap := traps()[name]
			serve(c, "site.example", func(r *http.Request) string {
				id, isArticle := strings.CutPrefix(r.URL.Path, "/article/")
				if !isArticle {
					return trap(r)
				}
				return dressed("paper", 100, prose(id, 60)+link(fmt.Sprint("/article/", min(number(id)+1, articles-1)), "Next")+link("/events", "Events"))
			})
			c.Config.Seeds.URLs, c.Config.Scope.MaxHops = []string{"http://site.example/article/0"}, 1000
			c.Config.Scope.MaxDuration.Duration = time.Hour // so that a failure ends too
			c.Run()
			all := c.Requested()
			wasted := slices.DeleteFunc(slices.Clone(all), func(u string) bool { return strings.Contains(u, "/article/") })
			if len(all)-len(wasted) != articles || len(wasted) > 100 {
				t.Errorf("%d articles of %d, and %d requests in the trap", len(all)-len(wasted), articles, len(wasted))
			}
		})
	}
}

func TestTrapsStayShutThroughRestartsAndRefreshes(t *testing.T) {
	for _, name := range []string{"soft 404 with invented links", "wildcard subdomains"} {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			serve(c, "site.example", traps()[name])
			serve(c, "*.site.example", traps()[name])
			c.Config.Seeds.URLs = []string{"http://site.example/"}
			c.CutPowerAfter(15 * time.Second) // before the phrases were ever saved
			pages := c.Run().Pages
			c.Options.Refresh = &crawl.Refresh{All: true}
			if status := c.Run(); pages > 100 || status.Pages != pages {
				t.Errorf("%d pages, and %d after a refresh", pages, status.Pages)
			}
		})
	}
}

// The guards may leave dead links, and other spellings of a page, so pages are told by their bodies.
func TestTrapsSpareTheManuals(t *testing.T) {
	add := table(t, "manual\tpages with guards\twithout")
	for _, m := range manuals()[:size(1, len(manuals()))] {
		bodies := map[bool]map[string]bool{true: {}, false: {}}
		for _, guarded := range []bool{true, false} {
			simulate(t, fmt.Sprint(m.name, guarded), func(t *testing.T, c *crawltest.Crawl) {
				c.Web.Add("site.example", simweb.Site{Handler: http.FileServer(http.Dir(testkit.Need(t, m.dir, m.name)))})
				c.Config.Seeds.URLs, c.Config.Scope.Within, c.Config.Traps.Enabled = []string{"http://site.example/"}, "seed-hosts", guarded
				c.Run()
				for _, v := range c.Visits() {
					if v.Status == http.StatusOK {
						bodies[guarded][v.Digest] = true
					}
				}
			})
		}
		add("%s\t%d\t%d", m.name, len(bodies[true]), len(bodies[false]))
		if !maps.Equal(bodies[true], bodies[false]) {
			t.Errorf("%s: the guards left %d of %d pages", m.name, len(bodies[true]), len(bodies[false]))
		}
	}
}

func TestTrapsCanBeAllowedAgain(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		serve(c, "site.example", func(r *http.Request) string {
			return "<p>There are no events this year." + link(fmt.Sprint("/events?y=", min(number(r.FormValue("y"))+1, 249)), "next")
		})
		c.Config.Seeds.URLs, c.Config.Scope.MaxHops = []string{"http://site.example/"}, 1000
		// The guard's count must outlast a restart.
		c.Config.Scope.MaxPages = 60
		c.Run()
		c.Config.Scope.MaxPages = 0
		if pages := c.Run().Pages; pages > 110 {
			t.Fatalf("fetched %d pages of a counter", pages)
		}
		c.Inspect(func(l *ledger.View) {
			for trap := range l.Traps() {
				c.Config.Traps.Allow = append(c.Config.Traps.Allow, trap.Name)
			}
		})
		if pages := c.Run().Pages; pages != 250 || len(requests(c)) != 250 {
			t.Errorf("after allowing %q: %d pages, want 250", c.Config.Traps.Allow, pages)
		}
	})
}

func TestTrapsHoldFarmsToTheirBudget(t *testing.T) {
	for supporters, want := range map[int]int{1: 40, 9: 120} {
		simulate(t, fmt.Sprint(supporters, " supporters"), func(t *testing.T, c *crawltest.Crawl) {
			c.Config.Traps.SiteBudget = 40
			serve(c, "farm.example", func(r *http.Request) string {
				n := number(r.URL.Path)
				return simweb.HTML(r.URL.Path, fmt.Sprint("/", 2*n+1), fmt.Sprint("/", 2*n+2))
			})
			for i := range supporters {
				host := fmt.Sprintf("friend%d.example", i)
				serve(c, host, func(*http.Request) string { return simweb.HTML(host, "http://farm.example/") })
				c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://"+host+"/")
			}
			if got := int(c.Run().Pages) - supporters; got != want {
				t.Errorf("the farm got %d pages, want %d", got, want)
			}
		})
	}
}
