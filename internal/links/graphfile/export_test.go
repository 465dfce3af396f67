package graphfile

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func page(url parser.URL, targets ...parser.URL) *journal.Visit {
	v := &journal.Visit{URL: url, Status: 200}
	for _, target := range targets {
		v.Links = append(v.Links, parser.Link{URL: target})
	}
	return v
}

func exported(t *testing.T, visits ...*journal.Visit) string {
	dir := crawlOf(t, visits...)
	if err := Export(t.Context(), folder.Dir(dir)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestExport(t *testing.T) {
	visits := []*journal.Visit{
		page("http://a.blogspot.com/", "http://b.blogspot.com/", "http://www.bbc.co.uk/"),
		page("http://b.blogspot.com/", "http://www.bbc.co.uk/", "http://gov.uk/"),
	}
	dir := exported(t, visits...)
	slices.Reverse(visits)
	other := exported(t, visits...)
	for name, want := range map[string]string{
		"host-vertices":   "0\tcom.blogspot.a\n1\tcom.blogspot.b\n2\tuk.co.bbc.www\n3\tuk.gov\n",
		"host-edges":      "0\t1\n0\t2\n1\t2\n1\t3\n",
		"host-ranks":      "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\n1\t2.0\t1\t0.3350",
		"domain-vertices": "0\tcom.blogspot\t2\n1\tuk.co.bbc\t1\n2\tuk.gov\t1\n",
		"domain-edges":    "0\t1\n0\t2\n",
		"domain-ranks":    "#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\t#n_hosts\n1\t1.0\t1\t0.3701",
	} {
		path := filepath.Join("graph", name+".txt.gz")
		if got := testkit.Must(textfile.Read(filepath.Join(dir, path))); got != want && (!strings.HasSuffix(name, "ranks") || !strings.HasPrefix(got, want)) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
		if !bytes.Equal(testkit.Must(os.ReadFile(filepath.Join(dir, path))), testkit.Must(os.ReadFile(filepath.Join(other, path)))) {
			t.Errorf("%s depends on the order of the visits", name)
		}
	}
}

func TestExportOfNothing(t *testing.T) {
	dir := exported(t)
	if got := testkit.Must(textfile.Read(filepath.Join(dir, "graph", "domain-ranks.txt.gz"))); !strings.HasSuffix(got, "#n_hosts\n") {
		t.Errorf("got %q", got)
	}
}

func TestARunningCrawlIsAReleaseAsFarAsItHasCome(t *testing.T) {
	var log strings.Builder
	dir, servers := crawlOf(t, page("http://a.org/", "http://b.org/")), release.Servers{Client: &download.Client{CacheDir: t.TempDir(), Progress: &log}}
	hosts := func() int {
		return len(testkit.Must(testkit.Must(OpenRelease(t.Context(), servers, dir)).Top(t.Context(), release.Query{Level: release.Host, N: 9})))
	}
	first, again := hosts(), hosts()
	file := testkit.Must(journal.OpenAppend(folder.Dir(dir).Journal()))
	defer file.Close()
	testkit.Must(file.Append(&journal.Entry{Visit: page("http://c.org/")}))
	if grown := hosts(); first != 2 || again != 2 || grown != 3 || strings.Count(log.String(), "making them") != 2 {
		t.Errorf("%d, %d and %d hosts:\n%s", first, again, grown, &log)
	}
}
