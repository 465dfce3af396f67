package simweb

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// The medians of real pages.
const (
	ownLinks   = 59
	otherLinks = 18
	otherHosts = 12
	pageBytes  = 117_000
)

const (
	menuLinks   = 40 // of a page's own links, the same throughout its host
	footerHosts = 8  // likewise, of the other hosts
	feedItems   = 20
)

// ServeHTTP serves robots.txt, /index/N, /sitemap/N, /feed, the home page and /story/N.
func (h *RealHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	folder, name, _ := strings.Cut(r.URL.Path[1:], "/")
	n, err := strconv.Atoi(name)
	isNumbered := err == nil && n >= 0
	switch {
	case h.Kind == CDN:
		http.NotFound(w, r)
	case h.Kind == Moved && r.Host == h.Name:
		http.Redirect(w, r, "https://"+h.canonicalName()+r.URL.Path, http.StatusMovedPermanently)
	case r.URL.Path == "/robots.txt":
		h.writeRobots(w)
	case r.URL.Path == "/":
		h.send(w, "text/html", h.page(0))
	case folder == "story" && isNumbered && n < h.Pages:
		h.send(w, "text/html", h.page(n))
	case folder == "index" && isNumbered && n*fullSitemap < h.Sitemaps():
		h.send(w, "application/xml", h.index(n))
	case folder == "sitemap" && isNumbered && n < h.Sitemaps():
		h.send(w, "application/xml", h.sitemap(n))
	case r.URL.Path == "/feed" && h.HasFeed:
		h.send(w, "application/rss+xml", h.feed())
	default:
		http.NotFound(w, r)
	}
}

func (h *RealHost) send(w http.ResponseWriter, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	if h.web.spec.Light {
		_, _ = w.Write(body) // the client may have left
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	packer, _ := gzip.NewWriterLevel(w, gzip.StatelessCompression) // a valid level, and one that needs no tables set up
	_, _ = packer.Write(body)
	_ = packer.Close()
}

func (h *RealHost) writeRobots(w io.Writer) {
	fmt.Fprintln(w, "User-agent: *\nDisallow: /admin/")
	if h.Kind == Closed {
		fmt.Fprintln(w, "Disallow: /")
		return
	}
	if h.CrawlDelay > 0 {
		fmt.Fprintln(w, "Crawl-delay:", h.CrawlDelay.Seconds())
	}
	for n := 0; n*fullSitemap < h.Sitemaps(); n++ {
		fmt.Fprintf(w, "Sitemap: https://%s/index/%d\n", h.canonicalName(), n)
	}
}

func (h *RealHost) pageURL(n int) string {
	if n == 0 {
		return "https://" + h.canonicalName() + "/"
	}
	return "https://" + h.canonicalName() + "/story/" + strconv.Itoa(n)
}

func (h *RealHost) index(n int) []byte {
	xml := []byte("<sitemapindex>")
	for i := n * fullSitemap; i < min((n+1)*fullSitemap, h.Sitemaps()); i++ {
		xml = fmt.Appendf(xml, "<sitemap><loc>https://%s/sitemap/%d</loc></sitemap>\n", h.canonicalName(), i)
	}
	return append(xml, "</sitemapindex>"...)
}

func (h *RealHost) sitemap(n int) []byte {
	first := n * h.PerSitemap
	xml := []byte("<urlset>")
	for i := range min(h.PerSitemap, h.Pages-first) {
		xml = fmt.Appendf(xml, "<url><loc>%s</loc></url>\n", h.pageURL(first+i))
	}
	return append(xml, "</urlset>"...)
}

func (h *RealHost) feed() []byte {
	xml := []byte("<rss><channel>")
	for i := range feedItems {
		xml = fmt.Appendf(xml, "<item><link>%s</link></item>\n", h.pageURL(h.Pages-1-i))
	}
	return append(xml, "</channel></rss>"...)
}

func (h *RealHost) page(n int) []byte {
	random := Random(fmt.Sprint(h.web.spec.Seed, h.Name, n))
	var html bytes.Buffer
	fmt.Fprintf(&html, "<!doctype html><title>%s</title>\n", Words(random, 6))
	if h.HasFeed {
		html.WriteString(`<link rel="alternate" type="application/rss+xml" href="/feed">`)
	}
	for _, link := range h.links(random) {
		fmt.Fprintf(&html, "<li><a href=\"%s\">%s</a>\n", link, Words(Random(link), 2))
	}
	if h.web.spec.Light {
		fmt.Fprintf(&html, "<p>%s", Words(random, 60))
		return html.Bytes()
	}
	fmt.Fprintf(&html, "<p>%s", Words(random, 900))
	all := h.web.scripts
	length := min(max(int(spread(random, pageBytes, 0.95))-html.Len(), 0), len(all))
	fmt.Fprintf(&html, "<script>%s</script>", all[random.IntN(len(all)-length+1):][:length])
	return html.Bytes()
}

// links returns a page's links: the menu, stories of its own host, the popular hosts of
// the footer, and any others.
func (h *RealHost) links(random *rand.Rand) (links []string) {
	for n := range menuLinks {
		links = append(links, h.pageURL(n))
	}
	for range int(spread(random, ownLinks-menuLinks+0.5, 1)) {
		links = append(links, h.pageURL(random.IntN(h.Pages)))
	}

	hosts, footer := h.web.Hosts, Random(h.Name)
	var others []*RealHost
	for range footerHosts {
		others = append(others, hosts[skewed(footer, len(hosts))])
	}
	for range int(spread(random, otherHosts-footerHosts+1, 0.7)) {
		others = append(others, hosts[random.IntN(len(hosts))])
	}
	for i, other := range others {
		links = append(links, "https://"+other.Name+"/")
		if i%(otherHosts/(otherLinks-otherHosts)) == 1 {
			links = append(links, other.pageURL(random.IntN(other.Pages)))
		}
	}
	return links
}

// scripts returns a text to cut each page's scripts from. It packs about five to one, as real pages do.
func scripts() string {
	random := Random("scripts")
	var text strings.Builder
	for text.Len() < 2<<20 {
		name := Words(random, 1)
		fmt.Fprintf(&text, "window.%s=function(e,t){return e.getAttribute(\"data-%[1]s\")||t[%d]};/*%x*/\n", name, random.IntN(100), random.Uint64())
	}
	return text.String()
}
