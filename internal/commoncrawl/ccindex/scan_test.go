package ccindex_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const crawl = "CC-MAIN-2026-17"

func manyHosts(n int) []string {
	hosts := []string{"192.0.2.7"}
	for i := range n - 1 {
		hosts = append(hosts, fmt.Sprintf("%ssite%d.%s", []string{"", "www.", "a.b."}[i%3], i/2, []string{"com", "org", "co.uk", "de"}[i/2%4]))
	}
	return hosts
}

func tallies(t *testing.T, scan ccindex.Scan) (map[string]*ccindex.Tally, error) {
	var mu sync.Mutex
	all := map[string]*ccindex.Tally{}
	return all, scan.Run(t.Context(), func(_ string, read ccindex.Tallies) error {
		return read(func(host string, tally *ccindex.Tally) {
			mu.Lock()
			defer mu.Unlock()
			if all[host] == nil {
				all[host] = new(ccindex.Tally)
			}
			all[host].Merge(tally.Append(nil))
		})
	})
}

// agrees scans the crawls for some hosts, or all, and has DuckDB check the tallies.
func agrees(t *testing.T, m *mirrortest.Mirror, client *download.Client, crawls, hosts []string) {
	t.Helper()
	files, err := ccindex.Files(t.Context(), release.Servers{Client: client, Mirror: m.URL}, crawls)
	if err != nil {
		t.Fatal(err)
	}
	all, err := tallies(t, ccindex.Scan{Client: client, Files: files, Hosts: hosts, Workers: 3})
	if err != nil {
		t.Fatal(err)
	}
	var rows []byte
	for host, y := range all {
		top := func(c ccindex.Counts) string {
			if value := c.Top(); value != nil {
				return *value
			}
			return ""
		}
		rows = fmt.Appendf(rows, "%s,%d,%d,%d,%d,%d,%s,%s,%d,%d,%d\n", host, y.Captures, y.Classes[0], y.Classes[1], y.Classes[2], y.Classes[3], top(y.MIME), top(y.Languages), y.First, y.Last, y.Bytes)
	}
	m.Put("got.csv", rows)
	want := "FROM " + m.Expected("url_host_name")
	if hosts != nil {
		want += " WHERE host IN ('" + strings.Join(hosts, "', '") + "')"
	}
	mirrortest.SameRows(t, fmt.Sprintf("FROM read_csv('%s/got.csv', header = false)", m.Dir), want)
}

func TestTalliesAgreeWithDuckDBOnABadDay(t *testing.T) {
	m, hosts := mirrortest.New(t), manyHosts(400)
	crawls := []string{"CC-MAIN-2018-05", "CC-MAIN-2022-21", crawl}
	m.PublishIndex(mirrortest.Index{Crawl: crawls[0], Parts: 1, TimeType: "TIMESTAMP", Without: []string{"content_languages", "url_host_name_reversed"}}, hosts[:300])
	m.PublishIndex(mirrortest.Index{Crawl: crawls[1], Parts: 1, TimeType: "TIMESTAMP_NS"}, hosts[350:])
	m.PublishIndex(mirrortest.Index{Crawl: crawls[2], Parts: 2}, hosts)
	m.Flaky.Store(true)
	client := m.Client()
	agrees(t, m, client, crawls, nil)
	if m.Refused.Load() == 0 || m.Dropped.Load() == 0 {
		t.Error("the server gave no trouble")
	}
	for i := 0; i < len(hosts); i += 133 {
		agrees(t, m, client, crawls, []string{hosts[i], "absent.example"})
	}
}

func TestOneHostTouchesLittleOfTheIndex(t *testing.T) {
	m, hosts := mirrortest.New(t), manyHosts(3000)
	m.PublishIndex(mirrortest.Index{Crawl: crawl, Parts: 3}, hosts)
	var size int64
	files, _ := filepath.Glob(filepath.Join(m.Dir, "cc-index/table/cc-main/warc/*/subset=[cw]*/*.parquet"))
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			t.Fatal(err)
		}
		size += info.Size()
	}
	share := func(client *download.Client, host string) float64 {
		m.Sent.Store(0)
		agrees(t, m, client, []string{crawl}, []string{host})
		return 100 * float64(m.Sent.Load()) / float64(size)
	}
	for _, host := range []string{hosts[0], hosts[1001], hosts[2002]} {
		client := m.Client()
		first, again := share(client, host), share(client, host)
		t.Logf("%s: %.1f%% of %d bytes, and %.1f%% with the footers cached", host, first, size, again)
		if first >= 5 || again >= first {
			t.Error("that is too much")
		}
	}
}

func TestTheTestIndexHasTheRealSchema(t *testing.T) {
	content, err := os.ReadFile(testkit.Shared(t, "cc/cc-index-schema-flat.json"))
	var schema struct{ Fields []struct{ Name, Type string } }
	if err := errors.Join(err, json.Unmarshal(content, &schema)); err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, field := range schema.Fields {
		want = append(want, field.Name+","+map[string]string{"string": "VARCHAR", "integer": "INTEGER", "short": "SMALLINT", "timestamp": "TIMESTAMP"}[field.Type])
	}
	m := mirrortest.New(t)
	m.PublishIndex(mirrortest.Index{Crawl: crawl, Parts: 1}, manyHosts(5))
	got := mirrortest.DuckDB(t, fmt.Sprintf("SELECT column_name, column_type FROM (DESCRIBE FROM '%s/cc-index/**/*.parquet');", m.Dir))
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

type capture[Host, Time any] struct {
	Host   Host  `parquet:"url_host_name"`
	Time   Time  `parquet:"fetch_time"`
	Status int32 `parquet:"fetch_status"`
	Length int32 `parquet:"warc_record_length"`
}

func parquetOf[Row any](t *testing.T, rows ...Row) []byte {
	var out bytes.Buffer
	if err := parquet.Write(&out, rows); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func scanOf(m *mirrortest.Mirror) ccindex.Scan {
	return ccindex.Scan{Client: m.Client(), Files: []string{m.URL + "/part.parquet"}, Workers: 1}
}

func TestSparksTimestamps(t *testing.T) {
	const julianDay, nanoseconds = 2460449, uint64(time.Hour + 58*time.Minute + 10*time.Second)
	m := mirrortest.New(t)
	m.Put("part.parquet", parquetOf(t, capture[string, deprecated.Int96]{"a.org", deprecated.Int96{uint32(nanoseconds % (1 << 32)), uint32(nanoseconds >> 32), julianDay}, 200, 1}))
	all, err := tallies(t, scanOf(m))
	if want := time.Date(2024, 5, 18, 1, 58, 10, 0, time.UTC); err != nil || all["a.org"].First != want.UnixMilli() {
		t.Errorf("%+v, %v", all["a.org"], err)
	}
}

func TestAFileThatIsNoIndexIsNamed(t *testing.T) {
	whole := parquetOf(t, capture[string, time.Time]{"a.org", time.Unix(1e9, 0), 200, 1})
	for want, content := range map[string][]byte{
		"is cut short at byte 0":           {},
		"is cut short at byte 100":         whole[:100],
		"or is not Parquet":                []byte("<html>Please log in</html>"),
		"there is no column url_host_name": parquetOf(t, struct{ URL string }{"a"}),
		"column url_host_name holds INT64": parquetOf(t, capture[int64, time.Time]{7, time.Unix(1e9, 0), 200, 1}),
		"column fetch_time holds BYTE":     parquetOf(t, capture[string, string]{"a.org", "today", 200, 1}),
		"column url_host_name at byte 4":   bytes.ReplaceAll(whole, []byte("a.org"), []byte("b.org")),
	} {
		m := mirrortest.New(t)
		m.Put("part.parquet", content)
		if _, err := tallies(t, scanOf(m)); err == nil || !strings.Contains(err.Error(), "/part.parquet") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoChangedByteCausesACrash(t *testing.T) {
	whole, path := parquetOf(t, capture[string, time.Time]{"a.org", time.Unix(1e9, 0), 200, 1}), filepath.Join(t.TempDir(), "part.parquet")
	client, refused := &download.Client{CacheDir: t.TempDir()}, 0
	for i := range whole {
		changed := bytes.Clone(whole)
		changed[i] ^= []byte{0x01, 0x10, 0x80}[i%3]
		if err := os.WriteFile(path, changed, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := tallies(t, ccindex.Scan{Client: client, Files: []string{path}, Workers: 1}); err != nil {
			refused++
			if !strings.Contains(err.Error(), path) {
				t.Errorf("byte %d: the file is not named: %v", i, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no change was noticed")
	}
}

func TestAReplacedFileIsNotReadByItsOldFooter(t *testing.T) {
	m, row := mirrortest.New(t), capture[string, time.Time]{"a.org", time.Unix(1e9, 0), 200, 1}
	scan := scanOf(m)
	m.Put("part.parquet", parquetOf(t, row))
	if _, err := tallies(t, scan); err != nil {
		t.Fatal(err)
	}
	m.Put("part.parquet", parquetOf(t, row, row))
	if _, err := tallies(t, scan); !errors.Is(err, download.ErrChanged) {
		t.Errorf("got %v", err)
	}
	if all, err := tallies(t, scan); err != nil || all["a.org"].Captures != 2 {
		t.Errorf("run again: %+v, %v", all["a.org"], err)
	}
}

func TestRequestsAreFew(t *testing.T) {
	const files = 10
	m := mirrortest.New(t)
	scan := ccindex.Scan{Client: m.Client(), Workers: 1}
	for i := range files {
		name := fmt.Sprint(i, ".parquet")
		m.Put(name, parquetOf(t, capture[string, time.Time]{"a.org", time.Unix(1e9, 0), 200, 1}))
		scan.Files = append(scan.Files, m.URL+"/"+name)
	}
	all, err := tallies(t, scan)
	if err != nil || all["a.org"].Captures != files || m.Requests.Load() != 2*files+1 {
		t.Errorf("%d requests; want one for a footer, one for its columns, and one to learn the footers' length: %v", m.Requests.Load(), err)
	}
}
