package urlindex_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const crawl, earlier = "CC-MAIN-2026-08", "CC-MAIN-2026-04"

func serversOf(m *mirrortest.Mirror) release.Servers {
	return release.Servers{Client: m.Client(), Mirror: m.URL}
}

func summaryOf(firstLine, shard string, length int) []byte {
	first, _, _ := strings.Cut(firstLine, " {")
	return fmt.Appendf(nil, "%s\t%s\t0\t%d\t1\n", first, shard, length)
}

func tryHolders(t *testing.T, servers release.Servers, specs []string, urls ...parser.URL) ([]string, error) {
	set, err := urlindex.Open(t.Context(), servers, specs...)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	return set.Holders(t.Context(), urls)
}

func holders(t *testing.T, servers release.Servers, specs []string, urls ...parser.URL) []string {
	t.Helper()
	names, err := tryHolders(t, servers, specs, urls...)
	if err != nil {
		t.Fatal(specs, err)
	}
	return names
}

// Tiny blocks and shards make keys and hosts straddle both.
func TestLookupAgreesWithAList(t *testing.T) {
	m, keyOf := mirrortest.New(t), urlindex.Keys()
	url := rapid.Custom(func(t *rapid.T) parser.URL {
		host := rapid.SampledFrom([]string{"a.org", "www.a.org", "b.a.org", "a.org:81", "a-b.org", "c.com", "z.zw"}).Draw(t, "host")
		return parser.URL("http://" + host + rapid.SampledFrom([]string{"/", "/a", "/a/", "/a/b", "/a!", "/a?b", "/(a)", "/robots.txt", "/z"}).Draw(t, "path"))
	})
	capture := rapid.Custom(func(t *rapid.T) simweb.Capture {
		return simweb.Capture{URL: url.Draw(t, "url"), Status: rapid.SampledFrom([]int{200, 304, 301, 404, 503}).Draw(t, "status")}
	})
	servers := serversOf(m)
	testkit.Property(t, func(rt *rapid.T) {
		captures := rapid.SliceOfN(capture, 1, 40).Draw(rt, "captures")
		m.PutAll(simweb.URLIndex(crawl, captures, rapid.IntRange(2, 6).Draw(rt, "lines"), rapid.IntRange(2, 5).Draw(rt, "blocks")))
		want := map[urlindex.Key]bool{}
		for _, c := range captures {
			if c.Status == 200 || c.Status == 304 {
				want[keyOf(c.URL)] = true
				want[keyOf(c.URL).Host()] = want[keyOf(c.URL).Host()] || c.URL.Path() != "/robots.txt"
			}
		}
		var keys []urlindex.Key
		for _, u := range rapid.SliceOf(url).Draw(rt, "urls") {
			keys = append(keys, keyOf(u), keyOf(url.Draw(rt, "host")).Host())
		}
		set := testkit.Must(urlindex.Open(t.Context(), servers, m.Dir))
		defer set.Close()
		for i, holder := range testkit.Must(set.Lookup(t.Context(), keys, progress.Count(nil, "", -1))) {
			if (holder != "") != want[keys[i]] {
				rt.Fatalf("%s is held by %q", keys[i], holder)
			}
		}
	})
}

func page(n int) parser.URL { return parser.URL(fmt.Sprintf("https://a.org/%05d", n)) }

// numbered publishes 600 blocks of 4 pages, in shards of 400 pages.
func numbered(t *testing.T) *mirrortest.Mirror {
	var captures []simweb.Capture
	for n := range 2400 {
		captures = append(captures, simweb.Capture{URL: page(n), Status: 200})
	}
	m := mirrortest.New(t)
	m.PutAll(simweb.URLIndex(crawl, captures, 4, 100))
	return m
}

func TestOnlyNeededBlocksAreReadAndOnlyOnce(t *testing.T) {
	m := numbered(t)
	servers := serversOf(m)
	var keys []urlindex.Key
	// Three neighbours, two on either side of a shard's end, two on either side of a page of the summary, and one.
	for _, n := range []int{9, 1, 5, 398, 401, 1023, 1025, 2399} {
		keys = append(keys, urlindex.Keys()(page(n)))
	}
	keys = append(keys, keys[0].Host())
	lookUp := func(wantRequests int64) {
		t.Helper()
		set := testkit.Must(urlindex.Open(t.Context(), servers, crawl))
		defer set.Close()
		m.Requests.Store(0)
		m.Sent.Store(0)
		var cost urlindex.Cost
		planErr := set.Plan(keys, &cost)
		names, err := set.Lookup(t.Context(), keys, progress.Count(nil, "", -1))
		if err != nil || planErr != nil || slices.Contains(names, "") {
			t.Fatal(names, err, planErr)
		}
		if cost.Requests != wantRequests || m.Requests.Load() != wantRequests || m.Sent.Load() != cost.Download || cost.Download > 2000 {
			t.Errorf("planned %+v, and took %d requests for %d bytes", cost, m.Requests.Load(), m.Sent.Load())
		}
	}
	lookUp(5)
	lookUp(0)

	blocks, _ := filepath.Glob(filepath.Join(servers.Client.CacheDir, "*.blocks", "0"))
	damaged := testkit.Must(os.ReadFile(blocks[0]))
	damaged[len(damaged)/2]++
	if err := os.WriteFile(blocks[0], damaged, 0o666); err != nil {
		t.Fatal(err)
	}
	if names := holders(t, servers, []string{crawl}, page(1), page(401)); slices.Contains(names, "") || m.Requests.Load() != 1 {
		t.Errorf("with a damaged cache: %q after %d requests", names, m.Requests.Load())
	}
}

func TestEveryKindOfSource(t *testing.T) {
	const held, moved, revisited, absent = "https://www.a.org/Held/", "https://a.org/moved", "https://a.org/same", "https://a.org/absent"
	captures := []simweb.Capture{{URL: "http://a.org/held", Status: 200}, {URL: moved, Status: 301}, {URL: revisited, Status: 304}}
	m := mirrortest.New(t)
	m.Flaky.Store(true)
	m.PutAll(simweb.URLIndex(crawl, captures, 2, 1))
	m.PutAll(simweb.URLIndex(earlier, captures[1:], 2, 1))
	m.Put("collinfo.json", []byte(`[{"id":"CC-MAIN-2026-12"},{"id":"`+crawl+`"}]`))
	m.List("cc-main-2026-jan-feb-mar", crawl, earlier)

	cdx := []string{"x 20260101000000 http://a.org/held text/html 200 D 1", "x 2026 " + moved + " warc/revisit 301 D 1", "x 2026 " + revisited + " warc/revisit - D 1", "x 2026 dns:a.org text/dns - D 1"}
	m.Put("headless.cdx", []byte(strings.Join(cdx, "\n")))
	m.Put("packed.cdx.gz", mirrortest.Gzip(append([]string{" CDX N b a m s k S"}, cdx...)...))
	m.Put("reordered.cdx", []byte("\uFEFF CDX s a m\r\n200 http://a.org/held -\r\n\r\n- "+revisited+" warc/revisit\r\n301 "+moved+" -\r\n"))
	m.Put("index.cdxj", []byte(`!meta 0 {"format":"cdxj"}
z 2026 {"url": "http://www.www2.a.org/held", "status": 200}
{"urlkey": "a", "url": "`+revisited+`", "mime": "warc/revisit"}
a 2026 {"url": "`+moved+`", "status": "301"}`))

	dir := folder.Dir(t.TempDir())
	testkit.Must(dir.Lock())()
	file := testkit.Must(journal.OpenAppend(dir.Journal()))
	for _, c := range captures {
		testkit.Must(file.Append(&journal.Entry{Visit: &journal.Visit{URL: c.URL, Status: c.Status}}))
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		t.Fatal(err)
	}

	const collection = "/cc-index/collections/" + crawl
	padded := " Latest "
	for spec, name := range map[string]string{
		"latest": crawl, padded: crawl, strings.ToLower(crawl): crawl, "cc-main-2026-jan-feb-mar": crawl,
		m.Dir: crawl, m.URL + "/": crawl, m.URL + collection: crawl, m.URL + collection + "/indexes": "", m.URL + collection + "/indexes/cluster.idx": "",
		m.Dir + collection: "", m.Dir + collection + "/indexes/": "", m.Dir + collection + "/indexes/cluster.idx": "", string(dir): "",
		m.Dir + "/headless.cdx": "", m.Dir + "/packed.cdx.gz": "", m.URL + "/packed.cdx.gz": "", m.Dir + "/reordered.cdx": "", m.Dir + "/index.cdxj": "",
	} {
		if name == "" {
			name = spec
		}
		if got := holders(t, serversOf(m), []string{spec}, held, moved, revisited, absent); !slices.Equal(got, []string{name, "", name, ""}) {
			t.Errorf("%s: %q", spec, got)
		}
	}
	if got := holders(t, serversOf(m), []string{earlier, "latest"}, held, revisited); !slices.Equal(got, []string{crawl, earlier}) {
		t.Errorf("the first holders are %q", got)
	}
}

func TestChangedFileIsReadAgain(t *testing.T) {
	m := mirrortest.New(t)
	servers := serversOf(m)
	for _, u := range []parser.URL{"http://a.org/", "http://a.org/longer"} {
		m.Put("a.cdx", []byte("x 2026 "+u+" text/html 200"))
		if holders(t, servers, []string{m.Dir + "/a.cdx"}, u)[0] == "" {
			t.Errorf("%s is not held", u)
		}
	}
}

func TestWhatIsNoSourceIsNamed(t *testing.T) {
	m := mirrortest.New(t)
	m.List("cc-main-2026-jan-feb-mar", crawl)
	const line = `org,a)/ 2026 {"url": "http://a.org/", "status": "200"}`
	block := mirrortest.Gzip(line)
	for path, content := range map[string]string{
		"empty.cdx": "", "seeds.txt": "http://a.org/", "prose.txt": "this is not an index at all", "cut.cdxj": line + "\n" + line[:30], "cr.cdxj": line + "\r" + line,
		"cut.cdx.gz": string(block[:len(block)-4]), "html/cluster.idx": "<html>", "none/cluster.idx": "",
		"up/cluster.idx":       string(summaryOf(line, "../cdx", 9)),
		"unsorted/cluster.idx": string(summaryOf("z", "cdx", 9)) + string(summaryOf("a", "cdx", 9)),
		"lone/cluster.idx":     string(summaryOf(line, "cdx", 9)),
		"short/cluster.idx":    string(summaryOf(line, "cdx", 999)), "short/cdx": string(block),
		"other/cluster.idx": string(summaryOf("com,b)/ 2026", "cdx", len(block))), "other/cdx": string(block),
	} {
		m.Put(path, []byte(content))
	}
	t.Chdir(m.Dir)
	for spec, want := range map[string]string{
		"": "there is no", "lastest": `there is no "lastest"`, ".": "holds neither", "CC-MAIN-2026-99": "CC-MAIN-2026-99 has no URL index", "cc-main-1999-jan": "does not list it",
		"empty.cdx": "lists no capture", "seeds.txt": "seeds.txt:1:", "prose.txt": "not a line of CDX", "cut.cdxj": "cut.cdxj:2:", "cr.cdxj": "CR alone", "cut.cdx.gz": "unexpected EOF",
		"html": "line 1", "none": "line 1", "up": "line 1", "unsorted": "line 2 is out of order", "lone": "cdx", "short": "ends too soon", "other": `it starts with "org,a)/"`,
	} {
		if _, err := tryHolders(t, serversOf(m), []string{spec}, "http://a.org/"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", spec, err, want)
		}
	}
}
