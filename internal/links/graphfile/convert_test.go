package graphfile

import (
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func convert(t *testing.T, spec string, o Options, format Format) (prefix string) {
	o.Servers, prefix = release.Servers{Client: download.New(nil), Mirror: t.TempDir()}, filepath.Join(t.TempDir(), "g")
	g := testkit.Must(Open(t.Context(), spec, o))
	defer g.Close()
	testkit.Must(g.Convert(t.Context(), format, prefix))
	return prefix
}

func crawlOf(t *testing.T, visits ...*journal.Visit) string {
	dir := folder.Dir(t.TempDir())
	testkit.Must(dir.Lock())()
	file := testkit.Must(journal.OpenAppend(dir.Journal()))
	defer file.Close()
	for _, v := range visits {
		testkit.Must(file.Append(&journal.Entry{Visit: v}))
	}
	return string(dir)
}

func smallCrawl(t *testing.T) string {
	return crawlOf(t, []*journal.Visit{
		{URL: "http://d.org/", Status: 200, Links: journal.Links{{URL: "http://a.org/"}, {URL: "http://b.org/"}, {URL: "http://www.d.org/"}, {URL: "http://c.org/"}}},
		{URL: "http://www.d.org/", Status: 200},
		{URL: "http://b.org/", Status: 301, Links: journal.Links{{URL: "http://d.org/"}}},
		{URL: "http://c.org/", Status: 404},
	}...)
}

func TestClueWeb(t *testing.T) {
	prefix := convert(t, smallCrawl(t), Options{Level: release.Page}, ASCII)
	for suffix, want := range map[string]string{
		".graph-txt":   "6\n\n2 3 4 5 \n\n1 \n\n\n",
		"-url-ids.txt": "http://d.org/ 1\nhttp://www.d.org/ 2\nhttp://b.org/ 3\nhttp://c.org/ 4\nhttp://a.org/ 5\n",
	} {
		if got := string(testkit.Must(os.ReadFile(prefix + suffix))); got != want {
			t.Errorf("%s is %q, want %q", suffix, got, want)
		}
		if got := string(testkit.Must(os.ReadFile(prefix + suffix + ".md5"))); got != fmt.Sprintf("%x  g%s\n", md5.Sum([]byte(want)), suffix) {
			t.Errorf("the checksum of %s is %q", suffix, got)
		}
	}
}

func TestRenumbering(t *testing.T) {
	var (
		ids     renumbering
		members [classes][]int64
	)
	random := rand.New(rand.NewPCG(1, 1))
	for node := range int64(300) {
		c := class(random.IntN(int(classes)))
		ids.add(node, c)
		members[c] = append(members[c], node)
	}
	for i, node := range slices.Concat(members[:]...) {
		if got := ids.of(node); got != int64(i+1) {
			t.Fatalf("node %d became %d, want %d", node, got, i+1)
		}
	}
}

func TestParquet(t *testing.T) {
	prefix := convert(t, smallCrawl(t), Options{Level: release.Domain}, Parquet)
	if diff := cmp.Diff([]vertexRow{{0, "a.org", "linked", 1}, {1, "b.org", "crawled", 1}, {2, "c.org", "failed", 1}, {3, "d.org", "crawled", 2}},
		testkit.Must(parquet.ReadFile[vertexRow](prefix+"-vertices.parquet"))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]edgeRow{{1, 3}, {3, 0}, {3, 1}, {3, 2}}, testkit.Must(parquet.ReadFile[edgeRow](prefix+"-edges.parquet"))); diff != "" {
		t.Error(diff)
	}
}

func sameText(t *testing.T, got, want string, suffixes ...string) {
	t.Helper()
	for _, suffix := range suffixes {
		if testkit.Must(textfile.Read(got+suffix)) != testkit.Must(textfile.Read(want+suffix)) {
			t.Errorf("%s differs from %s", got+suffix, want+suffix)
		}
	}
}

func TestAnyRouteToDomains(t *testing.T) {
	dir, domains := smallCrawl(t), Options{Level: release.Domain}
	want := convert(t, dir, domains, CommonCrawl)
	for _, level := range []release.Level{release.Page, release.Host, release.Domain} {
		sameText(t, convert(t, convert(t, dir, Options{Level: level}, BVGraph), domains, CommonCrawl), want, "-vertices.txt.gz", "-edges.txt.gz")
	}
}

func TestUK1996Domains(t *testing.T) {
	dir := testkit.Shared(t, "derived/uk-1996")
	o := Options{Level: release.Domain, DomainOf: testkit.Must(release.ReadSuffixList(dir + "/psl-icann-20230209.txt"))}
	sameText(t, convert(t, dir+"/uk-1996-host", o, CommonCrawl), dir+"/uk-1996-domain", "-vertices.txt.gz", "-edges.txt.gz")
}

func TestCNR2000Stats(t *testing.T) {
	g := testkit.Must(Open(t.Context(), testkit.Shared(t, "bvgraph/cnr-2000"), Options{Servers: release.Servers{Client: download.New(nil)}}))
	defer g.Close()
	got, want := testkit.Must(g.Stats(t.Context())), testkit.Must(g.files.publishedStats(t.Context()))
	if got.Stats != want.Stats || got.Published != "" || got.Components != 100_977 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
