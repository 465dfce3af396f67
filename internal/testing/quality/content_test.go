//go:build !race

package quality

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const noindex = `<meta name="robots" content="noindex, follow">`

// fixedSite is the pages of a site, by target. Those under its prefix are the content.
type fixedSite struct {
	prefix string
	pages  map[string]string
}

// pagedLists has ten posts on each page of a list that says noindex. The home page has the first fifty itself.
func pagedLists(list string, pager int, anchor func(post int) string) fixedSite {
	const lists = 30
	pages := map[string]string{"/": prose("home", 30) + link(fmt.Sprintf(list, 0), "Archive")}
	for n := range lists {
		page := noindex
		for i := n * 10; i < n*10+10; i++ {
			post := fmt.Sprint("/post/", i)
			pages[post] = prose(post, 40)
			page += link(post, anchor(i))
			if i < 50 {
				pages["/"] += link(post, anchor(i))
			}
		}
		for next := n + 1; next <= min(n+pager, lists-1); next++ {
			page += link(fmt.Sprintf(list, next), "Older")
		}
		pages[fmt.Sprintf(list, n)] = page
	}
	return fixedSite{"/post/", pages}
}

// listed has pages that are reached from lists of twenty, by links with the same text.
func listed(count int, target string, page func(i int) string) fixedSite {
	pages := map[string]string{"/": prose("home", 30) + link("/about", "More") + link("/list/0", "All")}
	for i := range count {
		list := fmt.Sprint("/list/", i/20)
		if i%20 == 0 {
			pages[list] = "<h1>The list</h1>"
			pages[fmt.Sprint("/list/", i/20-1)] += link(list, "Next")
		}
		pages[list] += link(fmt.Sprintf(target, i), "More")
		pages[fmt.Sprintf(target, i)] = page(i)
	}
	prefix, _, _ := strings.Cut(target, "%")
	return fixedSite{prefix, pages}
}

// chained has pages that are reached only through each other.
func chained(count int, target func(i int) string, page func(i int) string) fixedSite {
	pages := map[string]string{"/": prose("home", 30) + link(target(0), "Start")}
	for i := range count {
		pages[target(i)] = page(i) + link(target(max(i-1, 0)), "Previous") + link(target(min(i+1, count-1)), "Next")
	}
	return fixedSite{"/doc/", pages}
}

func misleadingSites() map[string]fixedSite {
	words := func(key any, count int) string { return simweb.Words(simweb.Random(fmt.Sprint(key)), count) }
	title := func(i int) string { return words(i, 4) }
	readMore := func(int) string { return "Read more" }
	text := func(i int) string { return prose(fmt.Sprint("page", i), 40) }
	function := func(i int) string { return strings.ReplaceAll(words(i, 2), " ", "_") }
	numbered := func(i int) string { return fmt.Sprint("/doc/", i) }
	bolt := func(i int) string {
		return fmt.Sprintf("<h1>Steel bolt M%d x %d</h1><p>Sold by the box.", 3+i%20, 10+5*(i/20))
	}
	versions := fixedSite{"/docs/", map[string]string{"/": prose("home", 30)}}
	for _, version := range []string{"stable", "latest"} {
		index := "/docs/" + version + "/"
		versions.pages["/"] += link(index, version)
		for i := range 200 {
			versions.pages[index] += link(function(i)+".html", title(i))
			versions.pages[index+function(i)+".html"] = text(i)
			if i%30 == 29 {
				versions.pages[index+function(i)+".html"] += prose(fmt.Sprint(version, i), 12)
			}
		}
	}
	return map[string]fixedSite{
		"noindex lists, the only way to the posts": pagedLists("/page/%d/", 1, title),
		"the same, by query, with bare links":      pagedLists("/?paged=%d", 4, readMore),
		"every page names the home page as canonical": listed(200, "/post/%d", func(i int) string {
			return `<link rel="canonical" href="/">` + text(i)
		}),
		"every page says noindex": chained(150, numbered, func(i int) string { return noindex + text(i) }),
		"a first dozen of drafts and dead links": listed(100, "/post/%d", func(i int) string {
			if i < 12 {
				return []string{noindex + text(i), ""}[i%2]
			}
			return text(i)
		}),
		"a first dozen of drafts, by query": listed(40, "/?p=%d", func(i int) string {
			if i < 12 {
				return noindex + "<p>This post is not ready."
			}
			return text(i)
		}),
		"one-line reference pages": chained(466, func(i int) string { return "/doc/" + function(i) + ".html" }, func(i int) string {
			return fmt.Sprintf("<p>%s returns the %s.", function(i), []string{"width", "height", "name"}[i%3])
		}),
		"one-line pages by number":         chained(200, numbered, func(i int) string { return "<p>" + words(i, 3) }),
		"products that differ in a number": listed(300, "/item/%d", bolt),
		"the same, by query":               listed(300, "/item?id=%d", bolt),
		"the same, in one rising number":   listed(300, "/item/%d", func(i int) string { return fmt.Sprint("<h1>Widget ", 7001+i) }),
		"daily temperatures": chained(365, numbered, func(i int) string {
			return fmt.Sprintf("<h1>Day %d</h1><p>At noon it was %d degrees.", i, simweb.Random(fmt.Sprint(i)).IntN(25))
		}),
		"two versions of a manual": versions,
	}
}

func TestTrapsLoseNoContent(t *testing.T) {
	add := table(t, "site\tpages\tfetched")
	for name, site := range sorted(misleadingSites()) {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			c.Config.Seeds.URLs, c.Config.Scope.MaxHops = []string{"http://site.example/"}, 1000
			serve(c, "site.example", func(r *http.Request) string {
				if page := site.pages[r.RequestURI]; page != "" {
					return dressed("plain", 100, page)
				}
				return ""
			})
			c.Run()
			var pages, fetched int
			asked := requests(c)
			for target, page := range site.pages {
				isDraft := strings.Contains(name, "drafts") && strings.Contains(page, noindex)
				if strings.HasPrefix(target, site.prefix) && page != "" && !isDraft {
					pages++
					fetched += asked["http://site.example"+target]
				}
			}
			add("%s\t%d\t%d", name, pages, fetched)
			if fetched != pages {
				t.Errorf("fetched %d of %d pages", fetched, pages)
			}
		})
	}
}
