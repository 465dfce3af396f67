//go:build linux

package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	userAgent    = "sidecrawl/0 (+https://example.org/crawler)"
	pagesPerHost = 1000
	// The hosts that are audited have pages of a usual size. The others' are never read by
	// an audit of one host, and are small so that the folder can be made in minutes.
	usualPage, smallPage = 30 << 10, 200
)

// BenchmarkAudit times the real binary on a crawl that has the index of no finished run
// and an open WARC file, as a running one has. Host 0 has ten times the others' pages.
func BenchmarkAudit(b *testing.B) {
	binary, dir := testkit.Binary(b), folder.Dir(b.TempDir())
	hosts, pages := bench.Pick(10, 991, 4991), bench.Pick(100, pagesPerHost, pagesPerHost)
	total := generate(b, dir, hosts, pages)
	b.Logf("%d pages on %d hosts", total, hosts)

	run := func(name string, wantRequests int, args ...string) {
		var out bytes.Buffer
		command := exec.CommandContext(b.Context(), binary, append(args, "--json")...)
		command.Stdout = &out
		cost := bench.Run(b, command)
		var report audit.Report
		if err := json.Unmarshal(out.Bytes(), &report); err != nil || report.Requests != int64(wantRequests) {
			b.Fatalf("%s: %d requests, want %d (%v)", name, report.Requests, wantRequests, err)
		}
		b.Logf("%-22s %8d requests  %7.2f s wall  %7.2f s CPU  %4d MB", name, wantRequests, cost.Wall.Seconds(), cost.CPU.Seconds(), cost.PeakMemory>>20)
		b.ReportMetric(cost.CPU.Seconds(), name+"-cpu-s")
	}
	run("host", pages+1, "audit", string(dir), hostName(1))
	run("address", pages+1, "audit", string(dir), address(1).String())
	run("large-host", 10*pages+1, "audit", string(dir), hostName(0))
	run("show", 0, "show", string(dir), fmt.Sprintf("https://%s/%d", hostName(1), pages/2))
	run("whole-crawl", total+hosts, "audit", string(dir))
}

func hostName(host int) string { return fmt.Sprintf("www.site%d.example", host) }

func address(host int) netip.Addr {
	return netip.AddrFrom4([4]byte{198, 18, byte(host >> 8), byte(host)})
}

// generate records a polite crawl through the ledger, with the hosts taking turns.
func generate(b *testing.B, dir folder.Dir, hosts, pages int) (total int) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	unlock, err := dir.Lock()
	must(err)
	defer unlock()
	l, err := ledger.Open(dir, sharded.New)
	must(err)
	encoded, err := ledger.EncodeConfig(config.Default())
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	must(errors.Join(err, l.Record(&journal.Entry{Time: now, Start: &journal.Start{Config: encoded, UserAgent: userAgent}})))

	composer, records, random := archive.NewComposer(), new(bytes.Buffer), rand.New(rand.NewPCG(1, 2))
	store := func(host int, path string, body []byte) {
		v := journal.Visit{URL: parser.URL("https://" + hostName(host) + path), Start: now, Took: 80 * time.Millisecond, Addr: address(host), Status: 200, Digest: archive.Digest(body)}
		if path == "/robots.txt" {
			v.Purpose, v.For, v.Robots = journal.Robots, v.URL.Origin(), body
		}
		request := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: %s\r\n\r\n", path, hostName(host), userAgent)
		response := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
		composer.Compose(records, &v, archive.Capture{Request: request, Response: response, HeaderLen: len(response) - len(body)})
		must(l.Store(&v, records.Bytes(), v.End()))
		if l.Log.IsFull() {
			must(l.Log.Checkpoint()())
		}
	}
	page := func(host, number int) {
		size, body := smallPage, fmt.Appendf(nil, "<title>%d %d</title>", host, number)
		if host < 2 {
			size = usualPage
		}
		for len(body) < size {
			body = fmt.Appendf(body, `<li><a href="/section/%d.html">word%x</a></li>`, random.IntN(1000), random.IntN(1<<16))
		}
		store(host, fmt.Sprint("/", number), body)
		total++
	}
	for host := range hosts {
		store(host, "/robots.txt", []byte("User-agent: *\nDisallow: /private/\nDisallow: /*.cgi$\n"))
	}
	for round := range pages {
		for i := range 10 {
			now = now.Add(3 * time.Second)
			page(0, 10*round+i)
		}
		for host := 1; host < hosts; host++ {
			page(host, round)
		}
	}
	must(l.Close())
	return total
}
