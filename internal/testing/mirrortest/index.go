package mirrortest

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// DuckDB runs SQL in the duckdb program, and returns the results as CSV without a header.
func DuckDB(tb testing.TB, sql string) string {
	tb.Helper()
	command := exec.CommandContext(tb.Context(), testkit.Program(tb, "duckdb", "conda-forge's duckdb-cli"), "-bail", "-csv", "-noheader")
	command.Stdin = strings.NewReader("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET threads = 1;\n" + sql)
	output, err := command.CombinedOutput()
	if err != nil {
		tb.Fatalf("duckdb: %v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

// captures has every column of Common Crawl's index. Host number h has from 1 to 40
// captures, whose values follow from a hash.
const captures = `
CREATE TABLE captures AS
WITH hosts AS (SELECT column0 AS host, list_reverse(string_split(column0, '.')) AS l, regexp_matches(column0, '^[0-9.]+$') AS ip
               FROM read_csv('%[1]s', header = false, all_varchar = true)),
     fetches AS (SELECT *, hash(host, i, '%[2]s') >> 8 AS r, '/' || md5(host || i) AS path FROM hosts, range(40) t(i) WHERE i <= hash(host) %% 40),
     typed AS (SELECT *, [200, 200, 200, 200, 200, 200, 301, 302, 404, 503][(r %% 10)::INT + 1] AS status FROM fetches)
SELECT regexp_replace(array_to_string(l, ','), ',www$', '') || ')' || path AS url_surtkey, 'https://' || host || path AS url, host AS url_host_name,
  if(ip, NULL, l[1]) AS url_host_tld, if(ip, NULL, l[2]) AS url_host_2nd_last_part, l[3] AS url_host_3rd_last_part,
  l[4] AS url_host_4th_last_part, l[5] AS url_host_5th_last_part, l[1] AS url_host_registry_suffix,
  l[2] || '.' || l[1] AS url_host_registered_domain, l[1] AS url_host_private_suffix, l[2] || '.' || l[1] AS url_host_private_domain,
  if(ip, NULL, array_to_string(l, '.')) AS url_host_name_reversed, 'https' AS url_protocol, NULL::INT AS url_port, path AS url_path, NULL::TEXT AS url_query,
  make_timestamp((1780000000 + r // 11 %% 9000000)::BIGINT * 1000000)::%[3]s AS fetch_time, status::SMALLINT AS fetch_status,
  if(status // 100 = 3, 'https://' || host || '/', NULL) AS fetch_redirect, upper(md5(r::TEXT)) AS content_digest, 'text/html' AS content_mime_type,
  ['text/html', 'application/pdf', 'application/xhtml+xml', NULL][(r // 13 %% 4)::INT + 1] AS content_mime_detected, 'UTF-8' AS content_charset,
  ['eng', 'eng,deu', 'deu,eng', 'fra', NULL][(r // 17 %% 5)::INT + 1] AS content_languages, NULL::TEXT AS content_truncated,
  'crawl-data/%[2]s/segments/' || md5((r // 7)::TEXT) || '.warc.gz' AS warc_filename, (r // 19 %% 1000000000)::INT AS warc_record_offset,
  (r // 23 %% 90000)::INT AS warc_record_length, (r %% 100)::TEXT AS warc_segment, '%[2]s' AS crawl,
  CASE WHEN r // 29 %% 20 = 0 THEN 'robotstxt' WHEN status = 200 THEN 'warc' ELSE 'crawldiagnostics' END AS subset
FROM typed;
CREATE TABLE parted AS SELECT *, ntile(%[4]d) OVER (PARTITION BY subset ORDER BY url_surtkey) - 1 AS part FROM captures;
`

// Index says how a crawl's index is written.
type Index struct {
	Crawl    string
	Parts    int      // files in each subset
	TimeType string   // DuckDB's type of fetch_time
	Without  []string // columns that the crawl is too old to have
}

// PublishIndex has DuckDB write a columnar index of some hosts: partitioned, sorted
// and compressed like the real one, in row groups of 2,048 rows.
func (m *Mirror) PublishIndex(index Index, hosts []string) {
	m.tb.Helper()
	m.Put("hosts.csv", []byte(strings.Join(hosts, "\n")))
	sql := fmt.Sprintf(captures, filepath.Join(m.Dir, "hosts.csv"), index.Crawl, cmp.Or(index.TimeType, "TIMESTAMP_MS"), index.Parts)
	excluded := strings.Join(append([]string{"crawl", "subset", "part"}, index.Without...), ", ")
	var paths []string
	for _, subset := range []string{"crawldiagnostics", "robotstxt", "warc"} {
		for part := range index.Parts {
			path := fmt.Sprintf("cc-index/table/cc-main/warc/crawl=%s/subset=%s/part-%05d-77ab.c000.gz.parquet", index.Crawl, subset, part)
			m.Put(path, nil)
			paths = append(paths, path)
			sql += fmt.Sprintf("COPY (SELECT * EXCLUDE (%s) FROM parted WHERE subset = '%s' AND part = %d ORDER BY url_surtkey) TO '%s' (COMPRESSION gzip, ROW_GROUP_SIZE 2048);\n",
				excluded, subset, part, filepath.Join(m.Dir, path))
		}
	}
	DuckDB(m.tb, sql)
	m.Put("crawl-data/"+index.Crawl+"/cc-index-table.paths.gz", Gzip(paths...))
}

// Expected returns SQL for DuckDB's own tally of every index in m, by node, which is
// an expression over url_host_name.
func (m *Mirror) Expected(node string) string {
	return fmt.Sprintf(`(
WITH c AS (SELECT %s AS host, * FROM read_parquet('%s/cc-index/**/*.parquet', hive_partitioning = true, union_by_name = true) WHERE subset != 'robotstxt'),
     mimes AS (SELECT host, first(v ORDER BY n DESC, v) AS top_mime FROM (SELECT host, content_mime_detected AS v, count(*) AS n FROM c WHERE subset = 'warc' AND v NOT NULL GROUP BY ALL) GROUP BY host),
     languages AS (SELECT host, first(v ORDER BY n DESC, v) AS language FROM (SELECT host, split_part(content_languages, ',', 1) AS v, count(*) AS n FROM c WHERE subset = 'warc' AND content_languages NOT NULL GROUP BY ALL) GROUP BY host)
SELECT host, count(*), countif(fetch_status // 100 = 2), countif(fetch_status // 100 = 3), countif(fetch_status // 100 = 4), countif(fetch_status // 100 = 5),
  any_value(top_mime), any_value(language), epoch_ms(min(fetch_time)), epoch_ms(max(fetch_time)), sum(warc_record_length)
FROM c LEFT JOIN mimes USING (host) LEFT JOIN languages USING (host) GROUP BY host)`, node, m.Dir)
}

// Tallied is our columns that match those of [Mirror.Expected], after the name.
const Tallied = "url_count, status_2xx, status_3xx, status_4xx, status_5xx, top_mime, language, epoch_ms(first_seen), epoch_ms(last_seen), total_bytes"

// SameRows fails the test unless two queries give the same rows, and some.
func SameRows(tb testing.TB, got, want string) {
	tb.Helper()
	const sql = `CREATE TABLE got AS %s; CREATE TABLE want AS %s;
SELECT 'extra', * FROM (FROM got EXCEPT ALL FROM want) ORDER BY ALL LIMIT 3; SELECT 'missing', * FROM (FROM want EXCEPT ALL FROM got) ORDER BY ALL LIMIT 3; SELECT count(*) > 0 FROM want;`
	if differences := DuckDB(tb, fmt.Sprintf(sql, got, want)); differences != "true" {
		tb.Errorf("DuckDB disagrees:\n%s", differences)
	}
}
