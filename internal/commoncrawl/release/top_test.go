package release_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/net/publicsuffix"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// plainTop answers a query the slow way, with another public suffix list: it sorts
// the whole table and walks down it.
func plainTop(table []string, q release.Query) (hosts []string) {
	place := func(line string) int {
		n, _ := strconv.Atoi(strings.Split(line, "\t")[map[bool]int{true: 2}[q.ByPageRank]])
		return n
	}
	taken := map[string]int{}
	for _, line := range slices.SortedFunc(slices.Values(table[1:]), func(a, b string) int { return cmp.Compare(place(a), place(b)) }) {
		labels := strings.Split(strings.Split(line, "\t")[4], ".")
		slices.Reverse(labels)
		host := strings.Join(labels, ".")
		if len(q.Suffixes) > 0 && !slices.ContainsFunc(q.Suffixes, func(suffix string) bool { return strings.HasSuffix("."+host, "."+suffix) }) {
			continue
		}
		suffix, isICANN := publicsuffix.PublicSuffix(host)
		for !isICANN && strings.Contains(suffix, ".") {
			suffix, isICANN = publicsuffix.PublicSuffix(suffix[strings.Index(suffix, ".")+1:])
		}
		domain := strings.Join(labels[max(0, len(labels)-strings.Count(suffix, ".")-2):], ".")
		taken[domain]++
		if len(hosts) < q.N && (q.MaxPerDomain == 0 || taken[domain] <= q.MaxPerDomain) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func TestTopAgreesWithSorting(t *testing.T) {
	m, random := mirrortest.New(t), rand.New(rand.NewPCG(1, 2))
	suffixes := []string{"com", "uk", "ac.uk", "co.uk", "co"}
	for range 200 {
		table := []string{"#"}
		for i, place := range random.Perm(60) {
			table = append(table, fmt.Sprintf("%d\t1\t%d\t1\t%s.d%d.h%d", i+1, place+1, release.Reverse(suffixes[random.IntN(5)]), random.IntN(3), i))
		}
		m.Put("table", []byte(strings.Join(table, "\n")))
		q := release.Query{Level: release.Host, N: 1 + random.IntN(30), ByPageRank: random.IntN(2) == 0, Suffixes: suffixes[random.IntN(6):], MaxPerDomain: random.IntN(3)}
		ranks, err := openSpec(t, release.Servers{Client: &download.Client{}}, filepath.Join(m.Dir, "table")).Top(t.Context(), q)
		want := plainTop(table, q)
		if err != nil || !slices.EqualFunc(ranks, want, func(r release.Rank, host string) bool { return release.Reverse(r.Name) == host }) {
			t.Fatalf("%+v: got %v, want %v: %v", q, rankedNames(ranks), want, err)
		}
	}
}

func TestTopStopsReadingEarly(t *testing.T) {
	m, table := mirrortest.New(t), []string{"#"}
	for i, name := range manyNames(60_000) { // the two orders differ, but only nearby
		table = append(table, fmt.Sprintf("%d\t1\t%d\t1\t%s", i+1, i^15+1, name))
	}
	path, content := mirrortest.Prefix(testID, "host")+"-ranks.txt.gz", mirrortest.Gzip(table...)
	m.Put(path, content)
	for _, q := range []release.Query{{}, {ByPageRank: true}, {Suffixes: []string{".COM"}, MaxPerDomain: 1}} {
		q.Level, q.N = release.Host, 100
		client := m.Client()
		ranks, err := release.Servers{Client: client, Mirror: m.URL}.ByID(testID).Top(t.Context(), q)
		if err != nil || len(ranks) != 100 {
			t.Fatalf("%+v: %d rows: %v", q, len(ranks), err)
		}
		if read, err := os.ReadFile(client.CachePath(m.URL+"/"+path) + ".part"); err != nil || len(read) > len(content)/8 {
			t.Errorf("%+v read %d of %d bytes: %v", q, len(read), len(content), err)
		}
	}
}

func TestRealTablesGiveTheRightSeeds(t *testing.T) {
	tables, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "cc/ranks"), "*-ranks.txt.gz"))
	if len(tables) == 0 {
		t.Fatal("there are no tables")
	}
	m, binary := mirrortest.New(t), testkit.Binary(t)
	for _, path := range tables {
		stem, table := strings.TrimSuffix(filepath.Base(path), "-ranks.txt.gz"), mirrortest.Lines(t, path)
		id, level := stem[:strings.LastIndex(stem, "-")], stem[strings.LastIndex(stem, "-")+1:]
		m.Put(mirrortest.Prefix(id, level)+"-ranks.txt.gz", mirrortest.Gzip(table...))
		for _, q := range []release.Query{{N: 2000}, {N: 50, ByPageRank: true}, {N: 20, Suffixes: []string{"edu", "co.uk"}}, {N: 300, MaxPerDomain: 1}, {N: 99, ByPageRank: true, Suffixes: []string{"com"}, MaxPerDomain: 2}} {
			by := map[bool]string{false: "harmonic", true: "pagerank"}[q.ByPageRank]
			m.Put("crawl.toml", fmt.Appendf(nil, "[identity]\ncontact = 'a@example.org'\n[seeds.commoncrawl]\nrelease = %q\nlevel = %q\ntop = %d\nby = %q\nsuffixes = %s\nmax_per_domain = %d\n",
				id, level, q.N, by, strings.ReplaceAll(fmt.Sprintf("%q", q.Suffixes), " ", ","), q.MaxPerDomain))
			seeds := exec.CommandContext(t.Context(), binary, "seeds", filepath.Join(m.Dir, "crawl.toml"))
			seeds.Env = append(os.Environ(), "SIDECRAWL_MIRROR="+m.URL, "SIDECRAWL_CACHE="+filepath.Join(m.Dir, "cache"))
			got, err := seeds.Output()
			if want := "https://" + strings.Join(plainTop(table, q), "/\nhttps://") + "/\n"; err != nil || string(got) != want {
				t.Errorf("%s, %+v: %v\n%s", stem, q, err, gocmp.Diff(want, string(got)))
			}
		}
	}
}
