package simweb

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/parser"
)

// CrawlID names the mock crawl that the mock release was made from.
const CrawlID = "CC-MAIN-2026-30"

// Capture is a line of a mock URL index. Status 304 makes it a revisit.
type Capture struct {
	URL    parser.URL
	Status int
}

// URLIndex returns the files of a crawl's URL index, laid out as on Common Crawl's server.
func URLIndex(crawl string, captures []Capture, linesPerBlock, blocksPerShard int) fstest.MapFS {
	keyOf := urlindex.Keys()
	var lines []string
	for i, c := range captures {
		mime := "text/html"
		if c.Status == 304 {
			mime = "warc/revisit"
		}
		lines = append(lines, fmt.Sprintf(`%s 20260714%06d {"url": %q, "mime": %q, "status": "%d", "filename": "crawl-data/%s/0.warc.gz"}`+"\n",
			keyOf(c.URL), i%60, c.URL, mime, c.Status, crawl))
	}
	slices.Sort(lines)

	summary := new(fstest.MapFile)
	files := fstest.MapFS{urlindex.SummaryPath(crawl): summary}
	for number, block := range slices.Collect(slices.Chunk(lines, linesPerBlock)) {
		name := fmt.Sprintf("cdx-%05d.gz", number/blocksPerShard)
		shard := path.Join(path.Dir(urlindex.SummaryPath(crawl)), name)
		if files[shard] == nil {
			files[shard] = new(fstest.MapFile)
		}
		packed := zipped(block...).Data
		first, _, _ := strings.Cut(block[0], " {")
		summary.Data = fmt.Appendf(summary.Data, "%s\t%s\t%d\t%d\t%d\n", first, name, len(files[shard].Data), len(packed), number+1)
		files[shard].Data = append(files[shard].Data, packed...)
	}
	return files
}

// addURLIndex adds the mock crawl: two thirds of the pages of the known hosts, and the robots.txt of every host.
func (m *Model) addURLIndex(files fstest.MapFS, known map[string]bool) {
	var captures []Capture
	for _, u := range slices.Sorted(maps.Keys(m.Pages)) {
		if page := parser.URL(u); known[page.Host()] && Random(u).IntN(3) > 0 {
			captures = append(captures, Capture{page, 200})
		}
	}
	for _, host := range m.Hosts {
		captures = append(captures, Capture{parser.URL("https://" + host + "/robots.txt"), 200})
	}
	maps.Copy(files, URLIndex(CrawlID, captures, 100, 4))
	files["collinfo.json"] = &fstest.MapFile{Data: fmt.Appendf(nil, `[{"id":%q}]`, CrawlID)}
}
