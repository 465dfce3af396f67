package simweb

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Topic is what some generated pages are about.
const Topic = "glacier moraine icefall crevasse firn"

// Spec sizes a generated web.
type Spec struct {
	Seed         int
	Hosts        int
	PagesPerHost int           // on average
	Slowest      time.Duration // the latency of every fifth host; the others have none
	// Faults adds hosts whose names are gone, that fail at first, that lack TLS, and that
	// answer only under www.
	Faults bool
}

// Page is a node of a generated graph.
type Page struct {
	Links      []string
	Redirect   bool // to its one link
	Disallowed bool // by robots.txt
	OnTopic    bool
}

// Model is a generated graph.
type Model struct {
	Hosts []string         // roughly, the most linked first
	Homes []string         // the URL of each host's home page
	Pages map[string]*Page // by URL; a dead host has none
}

// Generate adds a web that depends only on spec, and returns its graph.
func (w *Web) Generate(spec Spec) *Model {
	random := Random(fmt.Sprint("web", spec.Seed))
	m := &Model{Pages: map[string]*Page{}}
	var urls [][]string
	for i := range spec.Hosts {
		host := hostName(i)
		site := Site{Handler: m}
		scheme := "https://"
		if i%5 == 4 {
			site.Latency = spec.Slowest
		}
		switch fault := i % 16; {
		case !spec.Faults:
		case fault == 3:
			site.NoTLS, scheme = true, "http://"
		case fault == 6:
			host = "www." + host
		case fault == 10:
			site.Handler = failAtFirst(m)
		case fault == 13:
			site.Handler = nil
		}
		if site.Handler != nil {
			w.Add(host, site)
		}
		m.Hosts = append(m.Hosts, host)
		m.Homes = append(m.Homes, scheme+host+"/")
		urls = append(urls, m.addPages(random, m.Homes[i], spec.PagesPerHost, site.Handler != nil))
	}
	for _, own := range urls {
		m.addLinks(random, own, urls)
	}
	return m
}

func hostName(i int) string {
	trees := strings.Fields("alder aspen birch cedar elm fir hazel juniper larch linden maple oak pine rowan spruce willow yew")
	kinds := strings.Fields("-college.edu -institute.ac.uk -society.org -press.com -museum.org -tech.edu -works.net")
	name := trees[i%len(trees)]
	round := i / (len(trees) * len(kinds))
	if round > 0 {
		name += fmt.Sprint(round)
	}
	return "sim-" + name + kinds[i%len(kinds)]
}

// addPages makes a host's pages as a tree under its home page, and returns their URLs.
func (m *Model) addPages(random *rand.Rand, home string, mean int, isAlive bool) []string {
	urls := []string{home}
	if !isAlive {
		return urls
	}
	m.Pages[home] = new(Page)
	sections := strings.Fields("about news people research library events")
	for i := range mean/2 + random.IntN(mean+1) {
		parent := m.Pages[urls[random.IntN(len(urls)/2+1)]]
		page := &Page{OnTopic: random.IntN(12) == 0 || parent.OnTopic && random.IntN(4) > 0}
		u := fmt.Sprintf("%s%s/%d.html", home, sections[random.IntN(len(sections))], i)
		m.Pages[u], urls = page, append(urls, u)
		switch random.IntN(20) {
		case 0:
			moved := fmt.Sprintf("%sold/%d", home, i)
			m.Pages[moved] = &Page{Redirect: true, Links: []string{u}}
			u = moved
		case 1:
			closed := fmt.Sprintf("%sstaff/%d", home, i)
			m.Pages[closed] = &Page{Disallowed: true}
			page.Links = append(page.Links, closed)
		}
		parent.Links = append(parent.Links, u)
	}
	return urls
}

// addLinks links each of a host's pages across the host and, at times, to other hosts.
func (m *Model) addLinks(random *rand.Rand, own []string, all [][]string) {
	for i, u := range own {
		page := m.Pages[u]
		if page == nil {
			return
		}
		page.Links = append(page.Links, own[0], own[random.IntN(len(own))])
		for n := 0; n < 4 && (random.IntN(3) == 0 || i == 0 && n < 2); n++ {
			other := all[random.IntN(random.IntN(len(all))+1)]
			page.Links = append(page.Links, other[random.IntN(2)*random.IntN(len(other))])
		}
		page.Links = slices.DeleteFunc(page.Links, func(link string) bool { return link == u })
	}
}

func failAtFirst(then http.Handler) http.HandlerFunc {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 2 {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		then.ServeHTTP(w, r)
	}
}

// ServeHTTP serves the model's pages and a robots.txt.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	u := "http://" + r.Host + r.URL.RequestURI()
	if r.TLS != nil {
		u = "https" + u[len("http"):]
	}
	switch page := m.Pages[u]; {
	case r.URL.Path == "/robots.txt":
		_, _ = io.WriteString(w, "User-agent: *\nDisallow: /staff/\n")
	case page == nil:
		http.NotFound(w, r)
	case page.Redirect:
		w.Header().Set("Location", page.Links[0])
		w.WriteHeader(http.StatusMovedPermanently)
	default:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, m.render(u, page))
	}
}

func (m *Model) render(u string, page *Page) string {
	random, topic := Random(u), strings.Fields(Topic)
	var html strings.Builder
	fmt.Fprintf(&html, "<!doctype html><title>%s</title><h1>%s</h1>\n", Words(random, 3), parser.URL(u).Host())
	for range 6 {
		fmt.Fprintf(&html, "<p>%s", Words(random, 25))
		if page.OnTopic {
			fmt.Fprint(&html, " ", topic[random.IntN(len(topic))])
		}
	}
	for _, link := range page.Links {
		text := Words(random, 2)
		if target := m.Pages[link]; target != nil && target.OnTopic && random.IntN(2) == 0 {
			text += " " + topic[random.IntN(len(topic))]
		}
		fmt.Fprintf(&html, "\n<li><a href=%q>%s</a>", link, text)
	}
	return html.String()
}

// Distances returns the hop of every page that a polite crawl from seeds reaches
// within maxHops. It shares no code with the crawler.
func (m *Model) Distances(seeds []string, maxHops int) map[string]int {
	hops, level := map[string]int{}, slices.Clone(seeds)
	for hop := 0; hop <= maxHops && len(level) > 0; hop++ {
		var next []string
		for i := 0; i < len(level); i++ {
			page := m.Pages[level[i]]
			if _, seen := hops[level[i]]; seen || page == nil || page.Disallowed {
				continue
			}
			hops[level[i]] = hop
			if page.Redirect {
				level = append(level, page.Links...)
			} else {
				next = append(next, page.Links...)
			}
		}
		level = next
	}
	return hops
}
