package crawltest

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
)

// Case runs a subtest on the virtual clock.
func Case(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// Requested returns the URLs that the web was asked for, in order, less each robots.txt.
func (c *Crawl) Requested() (urls []string) {
	for _, r := range c.Web.Requests() {
		if r.Target != "/robots.txt" {
			urls = append(urls, r.URL)
		}
	}
	return urls
}

// WantRequested requires that [Crawl.Requested] is these URLs, in any order but each
// as often as it is given.
func (c *Crawl) WantRequested(urls ...string) {
	c.tb.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(urls)), slices.Sorted(slices.Values(c.Requested())), cmpopts.EquateEmpty()); diff != "" {
		c.tb.Errorf("requests (-want +got):\n%s", diff)
	}
}

// Gaps returns the times from the end of each of a host's responses to its next request.
func (c *Crawl) Gaps(host string) (gaps []time.Duration) {
	var end time.Time
	for _, r := range c.Web.Requests() {
		if r.Host != host {
			continue
		}
		if !end.IsZero() {
			gaps = append(gaps, r.Start.Sub(end))
		}
		end = r.End
	}
	return gaps
}

// WantPolite requires that the servers saw every gap that the config promises. The
// gaps at an address are exact only on the virtual clock: elsewhere, set no ip_delay.
func (c *Crawl) WantPolite() {
	c.tb.Helper()
	politeness := c.Config.Politeness
	hostFree := map[string]time.Time{}
	addrFree := map[netip.Addr]time.Time{}
	for _, r := range c.Web.Requests() {
		if early := hostFree[r.Host].Sub(r.Start); early > 0 {
			c.tb.Errorf("%s came %s too early for its host", r.URL, early)
		}
		if early := addrFree[r.Addr].Sub(r.Start); early > 0 {
			c.tb.Errorf("%s came %s too early for its address", r.URL, early)
		}
		byLatency := time.Duration(politeness.LatencyFactor * float64(r.End.Sub(r.Start)))
		hostFree[r.Host] = r.End.Add(max(politeness.HostDelay.Duration, byLatency))
		addrFree[r.Addr] = r.Start.Add(politeness.IPDelay.Duration)
	}
}

// Records returns the WARC records of one type, in order, by their target URI.
func (c *Crawl) Records(kind string) map[string][]archive.Record {
	c.tb.Helper()
	names, err := archive.Files(c.Dir().WARC())
	c.must(err)
	records := map[string][]archive.Record{}
	for _, name := range names {
		for record, err := range archive.Records(c.Dir().WARC(), name, 0) {
			c.must(err)
			if record.Type() == kind {
				uri := record.Header.Get("WARC-Target-URI")
				records[uri] = append(records[uri], record)
			}
		}
	}
	return records
}

// Inspect lends look the state of a crawl that is not running.
func (c *Crawl) Inspect(look func(*ledger.View)) {
	c.tb.Helper()
	l, err := ledger.OpenReadOnly(c.Dir(), sharded.New)
	c.must(err)
	defer l.Close()
	look(l.View)
}

// WantSound requires that the folder passes verify.
func (c *Crawl) WantSound() {
	c.tb.Helper()
	result, err := crawl.Verify(c.Dir())
	c.must(err)
	if result.Faults > 0 || result.Records == 0 {
		c.tb.Errorf("verify: %+v", result)
	}
}

// URLs puts an origin before each of the targets, which spaces divide.
func URLs(origin, targets string) (urls []string) {
	for target := range strings.FieldsSeq(targets) {
		urls = append(urls, origin+target)
	}
	return urls
}

// Files returns the content of the folder's files that match any of the patterns.
func (c *Crawl) Files(patterns ...string) map[string]string {
	c.tb.Helper()
	dir := os.DirFS(c.Config.Output)
	files := map[string]string{}
	for _, pattern := range patterns {
		names, err := fs.Glob(dir, pattern)
		c.must(err)
		for _, name := range names {
			if info, err := fs.Stat(dir, name); err == nil && info.Mode().IsRegular() {
				content, err := fs.ReadFile(dir, name)
				c.must(err)
				files[name] = string(content)
			}
		}
	}
	return files
}

// Graph returns the text of a graph file, such as "host-edges".
func (c *Crawl) Graph(name string) string {
	c.tb.Helper()
	file, err := os.Open(filepath.Join(c.Dir().Graph(), name+".txt.gz"))
	c.must(err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	c.must(err)
	text, err := io.ReadAll(unzipped)
	c.must(err)
	return string(text)
}
