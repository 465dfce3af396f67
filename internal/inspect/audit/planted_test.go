package audit_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const addr = "127.9.9.9"

// honestCrawl is of three hosts at one address, and ends in the first minutes of the year 2000.
func honestCrawl(t *testing.T) (dir folder.Dir, visits []*journal.Visit) {
	t.Helper()
	dir = folder.Dir(filepath.Join(t.TempDir(), "out"))
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/", "https://patient.example/", "https://slowed.example/")
		for host, robots := range map[string]http.HandlerFunc{
			"a.example":       text("User-agent: sidecrawl\nDisallow: /private\nUser-agent: CCBot\nDisallow: /shut\n"),
			"patient.example": text("User-agent: *\nCrawl-delay: 10\n"),
			"slowed.example":  http.NotFound,
		} {
			c.Web.Add(host, simweb.Site{Handler: site(5, robots), Addr: netip.MustParseAddr(addr)})
		}
		c.Config.Output, c.Config.Archive.FileSize, c.Config.Scope.Block = string(dir), 10_000, []string{"a.example/listed"}
		c.Config.Identity.AlsoObey = []string{"CCBot"}
		c.Options.Serve = func(ctx context.Context, engine api.Engine) error {
			testkit.Must(engine.Control(ctx, journal.Control{Action: "slow", Targets: []string{"slowed.example"}, Delay: 8 * time.Second}))
			_, err := engine.Control(ctx, journal.Control{Action: "block", Targets: []string{"a.example/asked"}})
			return err
		}
		c.Run()
		visits = c.Visits()
	})
	return dir, visits
}

func copyOf(t *testing.T, dir folder.Dir) folder.Dir {
	t.Helper()
	to := t.TempDir()
	testkit.Must(0, os.CopyFS(to, os.DirFS(string(dir))))
	return folder.Dir(to)
}

// forged is a request made so many seconds into the hour after the crawl.
type forged struct {
	url         parser.URL
	at, took    float64
	head, agent string
}

func (f forged) records() []byte {
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	v := journal.Visit{URL: f.url, Addr: netip.MustParseAddr(addr), Start: time.Date(2000, 1, 1, 1, 0, 0, 0, time.UTC).Add(seconds(f.at)), Took: seconds(f.took), Digest: archive.Digest(nil)}
	if f.url.Path() == "/robots.txt" {
		v.Purpose, v.For = journal.Robots, f.url.Origin()
	}
	var out bytes.Buffer
	archive.NewComposer().Compose(&out, &v, archive.Capture{
		Request:  []byte("GET / HTTP/1.1\r\nUser-Agent: " + cmp.Or(f.agent, "sidecrawl/"+version.Number+" (+https://example.org/crawler)") + "\r\n\r\n"),
		Response: []byte("HTTP/1.1 " + cmp.Or(f.head, "200 OK") + "\r\n\r\n"),
	})
	return out.Bytes()
}

func rulesBroken(t *testing.T, dir folder.Dir, subject string) string {
	t.Helper()
	var rules []string
	for _, b := range testkit.Must(audit.Run(t.Context(), dir, about(subject), nil)).Breaches {
		rules = append(rules, b.Rule)
	}
	return strings.Join(rules, " ")
}

func TestPlantedRequestsAreCaught(t *testing.T) {
	honest, _ := honestCrawl(t)
	const a, patient, slowed = "https://a.example/", "https://patient.example/", "https://slowed.example/"
	for name, c := range map[string]struct {
		want     string
		requests []forged
	}{
		"just late enough":      {"", []forged{{url: a, took: 0.5}, {url: a, at: 2.5}, {url: patient, at: 2.75}, {url: patient, at: 12.75}}},
		"too soon":              {"host_delay", []forged{{url: a, took: 0.5}, {url: a, at: 2.49}}},
		"two at once":           {"overlap", []forged{{url: a, took: 5}, {url: a, at: 4}}},
		"after a slow answer":   {"latency", []forged{{url: a, took: 2}, {url: a, at: 7.9}}},
		"under a Crawl-delay":   {"crawl-delay", []forged{{url: patient}, {url: patient, at: 9}}},
		"on another scheme":     {"crawl-delay", []forged{{url: patient}, {url: "http://patient.example/robots.txt", at: 9}}},
		"when slowed":           {"slow", []forged{{url: slowed}, {url: slowed, at: 7}}},
		"told seconds":          {"retry-after", []forged{{url: a, head: "429 No\r\nRetry-After: 60"}, {url: a, at: 59}}},
		"told a date":           {"retry-after", []forged{{url: a, head: "503 No\r\nRetry-After: Sat, 01 Jan 2000 01:05:00 GMT"}, {url: a, at: 299}}},
		"at one address":        {"ip_delay", []forged{{url: a}, {url: patient, at: 0.2}}},
		"disallowed":            {"robots", []forged{{url: a + "private"}}},
		"disallowed to another": {"robots", []forged{{url: a + "shut"}}},
		"allowed again":         {"", []forged{{url: a + "robots.txt", head: "404 No"}, {url: a + "private", at: 5}}},
		"old rules stand":       {"robots", []forged{{url: a + "robots.txt", head: "500 No"}, {url: a + "private", at: 5}}},
		"another origin":        {"robots-unread", []forged{{url: "https://a.example:8443/"}}},
		"robots.txt is down":    {"robots-unread", []forged{{url: "http://a.example/robots.txt", head: "503 No"}, {url: "http://a.example/", at: 5}}},
		"on the blocklist":      {"block", []forged{{url: a + "listed/1"}}},
		"blocked by a command":  {"block", []forged{{url: a + "asked"}}},
		"under an assumed name": {"user-agent", []forged{{url: a, agent: "Mozilla/5.0"}}},
	} {
		var records []byte
		for _, request := range c.requests {
			records = append(records, request.records()...)
		}
		names := testkit.Must(archive.Files(honest.WARC()))
		for _, file := range []string{"z-added.warc.gz", names[len(names)-1]} {
			dir := copyOf(t, honest)
			before, _ := os.ReadFile(filepath.Join(dir.WARC(), file))
			testkit.Must(0, os.WriteFile(filepath.Join(dir.WARC(), file), append(before, records...), 0o666))
			for _, subject := range []string{"", "example", addr} {
				if got := rulesBroken(t, dir, subject); got != c.want {
					t.Errorf("%s, in %s, of %q: got %q, want %q", name, file, subject, got, c.want)
				}
			}
		}
	}
}

func TestChangedRecordsOutweighTheJournal(t *testing.T) {
	dir, visits := honestCrawl(t)
	v := visits[slices.IndexFunc(visits, func(v *journal.Visit) bool { return v.URL == "https://a.example/2" })]
	path, changed := filepath.Join(dir.WARC(), v.Stored.File), new(bytes.Buffer)
	file := testkit.Must(os.ReadFile(path))
	for r := range archive.Records(dir.WARC(), v.Stored.File, 0) {
		record := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(file[r.Offset:][:r.Length])))))
		w := gzip.NewWriter(changed)
		testkit.Must(w.Write(bytes.Replace(record, []byte("URI: "+v.URL), []byte("URI: https://a.example/private"), 1)))
		testkit.Must(0, w.Close())
	}
	testkit.Must(0, os.WriteFile(path, changed.Bytes(), 0o666))

	for _, subject := range []string{"", "a.example"} {
		r := testkit.Must(audit.Run(t.Context(), dir, about(subject), nil))
		if len(r.Breaches) != 1 || r.Breaches[0].Detail != "line 2 of robots.txt says Disallow: /private" || !strings.Contains(strings.Join(r.Unread, ""), "not as the crawl wrote it") {
			t.Errorf("%q: got %+v and %q", subject, r.Breaches, r.Unread)
		}
	}
	testkit.Must(0, os.RemoveAll(dir.State()))
	if got := rulesBroken(t, dir, "a.example"); got != "robots" {
		t.Errorf("without the state: got %q", got)
	}
}

func TestLostRecordsAreNoBreachButAreReported(t *testing.T) {
	honest, visits := honestCrawl(t)
	for name, lose := range map[string]func(path string) error{
		"missing": os.Remove,
		"cut":     func(path string) error { return os.Truncate(path, visits[0].Stored.Offset) },
		"damaged": func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte("x"), 20_000), 0o666) },
	} {
		dir := copyOf(t, honest)
		testkit.Must(0, lose(filepath.Join(dir.WARC(), visits[0].Stored.File))) // which holds every robots.txt
		for _, subject := range []string{"", "patient.example"} {
			q := about(subject)
			if r := testkit.Must(audit.Run(t.Context(), dir, q, nil)); r.BreachCount > 0 || r.Requests == 0 || len(r.Unread) != 1 {
				t.Errorf("%s, of %q: %d requests, %+v, %q", name, subject, r.Requests, r.Breaches, r.Unread)
			}
			q.From = visits[len(visits)-1].Start
			clean(t, dir, q)
		}
	}
}

func TestKilledCrawlIsAuditedToItsLastWholeVisit(t *testing.T) {
	dir, _ := honestCrawl(t)
	names, before := testkit.Must(archive.Files(dir.WARC())), clean(t, dir, about("a.example"))
	path := filepath.Join(dir.WARC(), names[len(names)-1])
	whole, torn := forged{url: "https://a.example/7"}.records(), forged{url: "https://a.example/8", at: 5}.records()
	testkit.Must(0, os.WriteFile(path+archive.OpenSuffix, slices.Concat(testkit.Must(os.ReadFile(path)), whole, torn[:len(torn)-40]), 0o666))
	testkit.Must(0, errors.Join(os.Remove(path), os.Remove(dir.Index())))
	if after := clean(t, dir, about("a.example")); after.Requests != before.Requests+1 {
		t.Errorf("%d requests, want %d", after.Requests, before.Requests+1)
	}
}
