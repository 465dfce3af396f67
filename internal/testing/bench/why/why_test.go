//go:build linux

// Package why measures the inspecting commands on a large crawl folder.
package why

import (
	"cmp"
	"fmt"
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const pagesPerHost, menuLinks = 1000, 53

func BenchmarkWhy(b *testing.B) {
	binary, dir, hosts := testkit.Binary(b), folder.Dir(b.TempDir()), bench.Pick(3, 1000, 5000)
	if err := generate(dir, hosts); err != nil {
		b.Fatal(err)
	}
	b.Logf("%d pages of %d links on %d hosts", hosts*pagesPerHost, len(linksOf(0, 0, pageURL(0, "0"))), hosts)
	for _, c := range []struct{ name, args, want string }{
		{"status", "status", "Last hosts"},
		{"why, fetched", "why http://host1.test/999", "Fetched at hop 5"},
		{"why, queued", "why http://host1.test/3999", "Queued at hop 6"},
		{"why, never queued", "why http://host2.test/ad/998", "nofollow"},
		{"why, never seen", "why host1.test/none", "Never seen"},
	} {
		args := strings.Fields(c.args)
		command, out := exec.CommandContext(b.Context(), binary, append([]string{args[0], string(dir)}, args[1:]...)...), new(strings.Builder)
		command.Stdout = out
		cost := bench.Run(b, command)
		if !strings.Contains(out.String(), c.want) {
			b.Fatalf("%s gave:\n%s", c.args, out)
		}
		b.Logf("%-30s %6.2f s CPU %6.2f s wall", c.name, cost.CPU.Seconds(), cost.Wall.Seconds())
	}
}

// generate puts visits straight through the ledger. Each host is a tree of four branches
// that is left unfinished, so three URLs are queued for each page fetched.
func generate(dir folder.Dir, hosts int) error {
	unlock, err := dir.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	l, err := ledger.Open(dir, sharded.New)
	if err != nil {
		return err
	}
	defer l.Close()
	c, now, seeds := config.Default(), time.Now(), new(journal.Seeds)
	c.Scope.MaxHops = 10
	text, err := ledger.EncodeConfig(c)
	for host := range hosts {
		seeds.List = append(seeds.List, journal.Seed{URL: pageURL(host, "0")})
	}
	err = cmp.Or(err, l.Record(&journal.Entry{Time: now, Start: &journal.Start{Config: text}}), l.Record(&journal.Entry{Time: now, Seeds: seeds}))
	for turn := 0; turn < hosts*(1+pagesPerHost) && err == nil; turn++ {
		job, failure := l.Plan(pageURL(turn%hosts, "").Host(), netip.Addr{}, now)
		if failure != nil {
			return failure
		}
		v := &job.Visit
		v.Stored.File = "moved-away.warc.gz"
		v.Start, v.Status, v.Digest = now, 200, strconv.Itoa(turn)
		if v.Purpose == journal.Page {
			v.Links = linksOf(turn%hosts, (turn+1)%hosts, v.URL)
		}
		err = l.Store(v, nil, now)
		if err == nil && l.Log.IsFull() {
			err = l.Log.Checkpoint()()
		}
	}
	return cmp.Or(err, l.Record(&journal.Entry{Time: now, Stop: api.Stopped}), l.Log.Checkpoint()())
}

func pageURL(host int, path string) parser.URL {
	return parser.URL(fmt.Sprintf("http://host%d.test/%s", host, path))
}

func linksOf(host, neighbour int, u parser.URL) journal.Links {
	page, _ := strconv.Atoi(u.Path()[1:])
	links := journal.Links{
		{URL: pageURL(host, "0"), Text: "home"},
		{URL: pageURL(neighbour, "0"), Text: "a neighbour"},
		{URL: pageURL(host, "ad/"+strconv.Itoa(page)), Text: "an advert", Nofollow: true},
	}
	for i := range menuLinks {
		links = append(links, parser.Link{URL: pageURL(host, "menu/"+strconv.Itoa(i)), Text: "a menu", Nofollow: true})
	}
	for child := range 4 {
		links = append(links, parser.Link{URL: pageURL(host, strconv.Itoa(4*page+child+1)), Text: "further"})
	}
	return links
}
