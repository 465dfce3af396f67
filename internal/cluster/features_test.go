//go:build unix

package cluster_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
)

func home(i int, suffix string) string { return fmt.Sprintf("http://site%d.%s/", i, suffix) }

// addLists seeds so many sites, each a home page that lists so many others.
func (f *fleet) addLists(sites, pages int, suffix string, addr netip.Addr) {
	for i := range sites {
		var hrefs []string
		site := ct.Site{}
		for page := range pages {
			hrefs = append(hrefs, fmt.Sprint("/", page))
			site[hrefs[page]] = ct.Page()
		}
		site["/"] = ct.Page(hrefs...)
		f.Web.Add(fmt.Sprint("site", i, ".", suffix), simweb.Site{Handler: site, Addr: addr})
		f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, home(i, suffix))
	}
}

// addChain adds sites that each link to the next, and seeds the first.
func (f *fleet) addChain(sites int) (homes []string) {
	for i := range sites {
		f.Add(fmt.Sprint("site", i, ".test"), ct.Site{"/": ct.Page(home(i+1, "test"))})
		homes = append(homes, home(i, "test"))
	}
	f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, homes[0])
	return homes
}

// hold seeds a host whose delay keeps the crawl from ending until it is blocked.
func (f *fleet) hold() {
	f.Add("hold.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 200")})
	f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, "http://hold.test/")
}

func (f *fleet) wasRequested(u string) func() bool {
	return func() bool { return slices.Contains(f.Requested(), u) }
}

func TestAClusterActsAsOne(t *testing.T) {
	servers := natstest.Start(t, 1, "max_payload: 64KB")
	tests := map[string]func(*fleet){
		"a late shortcut lowers hops that another worker has used": lateShortcut,
		"a higher hop limit goes on from the log alone":            higherHopLimit,
		"a removed seed is left by every worker":                   removedSeed,
		"delays hold across a hand-over":                           delaysAcrossHandOver,
		"robots.txt is followed across shards":                     robotsAcrossShards,
		"hosts at one address share its delay":                     sharedAddress,
		"the page budget is exact":                                 pageBudget,
		"the byte budget counts every worker":                      byteBudget,
		"the time budget binds a late joiner":                      timeBudget,
		"commands reach every worker":                              commands,
		"regions keep to their suffixes while they have a worker":  regions,
		"a refresh revisits each page once":                        refresh,
		"an example teaches every worker":                          example,
		"snapshots replace the log":                                func(f *fleet) { snapshots(f, servers) },
	}
	all := map[string]func(*testing.T){}
	for name, test := range tests {
		all[name] = func(t *testing.T) { test(newFleet(t, servers)) }
	}
	together(t, all)
}

func lateShortcut(f *fleet) {
	homes, shown := f.addChain(9), make(chan struct{})
	f.Config.Scope.MaxHops, f.Config.Seeds.URLs = 4, append(f.Config.Seeds.URLs, "http://late.test/")
	f.Add("late.test", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-shown:
			ct.Page(homes[3])(w, r)
		case <-r.Context().Done():
		}
	}})
	f.Config.Network.Timeout.Duration = time.Hour
	first := f.start(1)[0]
	f.await("the end of the long way", f.wasRequested(homes[4]))
	first.signal(os.Interrupt)
	f.wantEnd(api.Stopped, first)
	close(shown)
	f.wantEnd(api.Finished, f.start(2)...)
	f.WantRequested(append(homes[:7], "http://late.test/", "http://late.test/")...)

	chain := string(f.run("why", f.workers[1].Config.Output, homes[6])) + string(f.run("why", f.workers[2].Config.Output, homes[6]))
	if !strings.Contains(chain, homes[5]) {
		f.t.Errorf("neither folder knows what led to the last page:\n%s", chain)
	}
}

func higherHopLimit(f *fleet) {
	homes := f.addChain(8)
	f.Config.Scope.MaxHops = 2
	f.wantEnd(api.Finished, f.start(1)...)
	f.WantRequested(homes[:3]...)
	f.Config.Scope.MaxHops = 5
	f.wantEnd(api.Finished, f.start(2)...)
	f.WantRequested(homes[:6]...)
}

// The new workers have only the log, whose offers and hops are from both seeds.
func removedSeed(f *fleet) {
	homes := f.addChain(8)
	var others []string
	for i := range 8 {
		f.Add(fmt.Sprint("site", i, ".example"), ct.Site{"/": ct.Page(home(i+1, "example"), homes[3])})
		others = append(others, home(i, "example"))
	}
	f.Config.Seeds.URLs = []string{homes[0], others[0]}
	f.Config.Scope.MaxHops = 2
	f.wantEnd(api.Finished, f.start(1)...)
	f.WantRequested(slices.Concat(homes[:5], others[:3])...)
	f.Config.Seeds.URLs = homes[:1]
	f.Config.Scope.MaxHops = 5
	f.wantEnd(api.Finished, f.start(2)...)
	f.WantRequested(slices.Concat(homes[:6], others[:3])...)
}

func delaysAcrossHandOver(f *fleet) {
	const crawlDelay = 3 * time.Second
	f.addLists(8, 3, "test", netip.Addr{})
	f.Config.Politeness.HostDelay.Duration = 1500 * time.Millisecond
	f.Add("slow.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 3"), "/": ct.Page("/1"), "/1": ct.Page()})
	f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, "http://slow.test/")
	first := f.start(1)[0]
	f.await("a first page", f.wasRequested(home(0, "test")))
	second := f.start(1)[0]
	f.await("the slow host's first page", f.wasRequested("http://slow.test/"))
	first.signal(os.Interrupt)
	f.wantEnd(api.Stopped, first)
	f.wantEnd(api.Finished, second)
	f.WantPolite()
	if gaps := f.Gaps("slow.test"); slices.Min(gaps) < crawlDelay || len(archived(second)) == 0 || len(archived(first, second)) != 8*4+2 {
		f.t.Errorf("gaps %v, with %d pages and then %d", gaps, len(archived(first)), len(archived(second)))
	}
}

func robotsAcrossShards(f *fleet) {
	var want []string
	f.Add("rules.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nDisallow: /private")})
	f.Add("moved.test", ct.Site{"/robots.txt": ct.Redirect("http://rules.test/robots.txt")})
	for i := range 6 {
		f.Add(fmt.Sprint("site", i, ".test"), ct.Site{"/robots.txt": ct.Redirect("http://moved.test/robots.txt"), "/": ct.Page("/private", "/open"), "/open": ct.Page()})
		f.Config.Seeds.URLs, want = append(f.Config.Seeds.URLs, home(i, "test")), append(want, home(i, "test"), home(i, "test")+"open")
	}
	f.wantEnd(api.Finished, f.start(3)...)
	f.WantRequested(want...)
	f.WantPolite()
	for _, w := range f.workers {
		f.run("audit", w.Config.Output)
	}
}

func sharedAddress(f *fleet) {
	const delay = 100 * time.Millisecond
	f.addLists(16, 5, "test", netip.MustParseAddr("127.9.9.9"))
	f.Config.Politeness.HostDelay.Duration, f.Config.Politeness.IPDelay.Duration = 0, delay
	f.wantEnd(api.Finished, f.start(3)...)
	requests := f.Web.Requests()
	if mean := requests[len(requests)-1].Start.Sub(requests[0].Start) / time.Duration(len(requests)-1); mean < delay {
		f.t.Errorf("a mean gap of %s", mean)
	}
	if slices.ContainsFunc(f.workers, func(w *worker) bool { return len(archived(w)) == 16*6 }) {
		f.t.Error("one worker did it all, so nothing was shared")
	}
}

func pageBudget(f *fleet) {
	f.addLists(30, 20, "test", netip.Addr{})
	f.Config.Politeness.HostDelay.Duration, f.Config.Scope.MaxPages = 0, 250
	if status := f.wantEnd("max_pages", f.start(3)...); status.Pages != 250 || len(f.Requested()) != 250 {
		f.t.Errorf("%d pages, from %d requests", status.Pages, len(f.Requested()))
	}
}

func byteBudget(f *fleet) {
	f.addLists(30, 200, "test", netip.Addr{})
	f.Config.Politeness.HostDelay.Duration, f.Config.Scope.MaxBytes = time.Second, 400_000
	status := f.wantEnd("max_bytes", f.start(3)...)
	if status.Bytes < 400_000 || slices.ContainsFunc(f.workers, func(w *worker) bool { return bytesOf(w) >= 400_000 }) {
		f.t.Errorf("it ended at %d bytes, of which the first worker has %d", status.Bytes, bytesOf(f.workers[0]))
	}
}

func bytesOf(w *worker) (bytes int64) {
	for _, v := range w.Visits() {
		bytes += v.Bytes
	}
	return bytes
}

func timeBudget(f *fleet) {
	f.addLists(4, 2000, "test", netip.Addr{})
	f.Config.Scope.MaxDuration.Duration = 5 * time.Second
	f.wantEnd("max_duration", f.start(1)...)
	requests := len(f.Web.Requests())
	f.Config.Network.Retries++ // so that the ending does not stand
	f.wantEnd("max_duration", f.start(1)...)
	if len(f.Web.Requests()) > requests {
		f.t.Errorf("a new worker made %d more requests", len(f.Web.Requests())-requests)
	}
}

func commands(f *fleet) {
	f.addLists(16, 400, "test", netip.Addr{})
	f.Config.Politeness.HostDelay.Duration = 300 * time.Millisecond
	workers := f.start(2)
	f.awaitPages(3, workers...)
	a, b := workers[0].Config.Output, workers[1].Config.Output

	f.run("control", a, "pause")
	f.await("the pause", func() bool { return workers[1].status().State == api.Paused })
	f.run("control", b, "block", "*.test")
	var added []string
	for i := range 8 {
		f.Add(fmt.Sprint("site", i, ".example"), ct.Site{"/": ct.Page()})
		added = append(added, home(i, "example"))
	}
	f.Add("endless.example", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 200")})
	f.run(slices.Concat([]string{"control", b, "add", "http://endless.example/"}, added)...)
	before := len(f.Requested())
	f.run("control", b, "resume")
	f.await("the added seeds", func() bool { return len(f.Requested()) >= before+len(added) })
	f.await("a status of the whole", func() bool {
		s := workers[0].status()
		return s.Queued == 1 && s.Skipped["block"] > 0 && s.Skipped["block"]+s.Pages+s.Queued == s.Discovered && s.Seeds == 16+9 && s.Pages == int64(len(f.Requested()))
	})
	f.run("control", a, "stop")
	f.wantEnd(api.Stopped, workers...)
	if after := slices.Sorted(slices.Values(f.Requested()[before:])); !slices.Equal(after, added) {
		f.t.Errorf("after the block: %q", after)
	}
}

func regions(f *fleet) {
	f.Config.Cluster.Regions = map[string][]string{"north": {"example"}, "south": {"invalid"}}
	f.addLists(10, 2, "example", netip.Addr{})
	f.addLists(10, 2, "invalid", netip.Addr{})
	seeds := f.Config.Seeds.URLs
	f.Config.Seeds.URLs = nil
	f.hold()
	north, south := f.add(), f.add()
	north.Config.Cluster.Region, south.Config.Cluster.Region = "north", "South"
	north.start("crawl")
	south.start("crawl")
	f.await("the deal", func() bool {
		s := north.status()
		return len(s.Workers) == 2 && s.Workers[0].Shards == 18 && s.Workers[1].Shards == 18
	})
	f.run(slices.Concat([]string{"control", north.Config.Output, "add"}, seeds[:15])...)
	f.await("both regions' pages", func() bool { return len(f.Requested()) == 15*3 })
	south.signal(os.Interrupt)
	f.wantEnd(api.Stopped, south)
	f.run(slices.Concat([]string{"control", north.Config.Output, "add"}, seeds[15:])...)
	f.run("control", north.Config.Output, "block", "hold.test")
	f.wantEnd(api.Finished, north)

	count := func(w *worker, suffix string) int {
		return len(slices.DeleteFunc(slices.Collect(maps.Keys(archived(w))), func(u string) bool { return !strings.Contains(u, suffix) }))
	}
	if got := []int{count(north, ".example"), count(north, ".invalid"), count(south, ".example"), count(south, ".invalid")}; !slices.Equal(got, []int{30, 15, 0, 15}) {
		f.t.Errorf("north and south have %v of .example and .invalid", got)
	}
}

func refresh(f *fleet) {
	f.addLists(12, 9, "test", netip.Addr{})
	workers := f.start(2)
	f.wantEnd(api.Finished, workers...)
	pages := f.Requested()

	workers[0].start("refresh", "--all")
	f.await("the pass", func() bool { return len(f.Requested()) > len(pages)+5 })
	workers[1] = f.add().start("refresh", "--all")
	workers[0].signal(os.Interrupt)
	workers[0].wantExit(0, "")
	f.await("the new worker", func() bool { return workers[1].status().State != "" })
	if status := f.wantEnd(api.Finished, workers[1]); status.Refresh == nil || status.Refresh.Unchanged != int64(len(pages)) {
		f.t.Errorf("the pass's report is %+v", status.Refresh)
	}
	f.WantRequested(slices.Concat(pages, pages)...)

	f.wantEnd(api.Finished, workers[1].start("refresh", "--budget", "40"))
	if revisits := len(f.Requested()) - 2*len(pages); revisits < 35 || revisits > 45 {
		f.t.Errorf("%d revisits on a budget of 40", revisits)
	}
}

func example(f *fleet) {
	// An example's title tells most, so it has none of the words that other pages have by chance.
	onTopic := func(w http.ResponseWriter, r *http.Request) {
		text := strings.Repeat("<p>"+simweb.Topic, 20) + "<p>" + simweb.Words(simweb.Random(r.Host), 80)
		ct.Body("text/html", "<title>"+simweb.Topic+"</title>"+text)(w, r)
	}
	f.addLists(12, 8, "test", netip.Addr{})
	f.Add("model.test", ct.Site{"/": onTopic})
	f.Config.Focus.Examples = []string{"http://model.test/"}
	f.hold()
	workers := f.start(2)
	f.awaitPages(1, workers...)
	f.await("the first pages", func() bool { return workers[0].status().Pages == 12*9+1 && workers[1].status().Pages == 12*9+1 })

	command := []string{"control", workers[0].Config.Output, "add"}
	for i := range 20 {
		f.Add(fmt.Sprint("site", i, ".example"), ct.Site{"/": onTopic})
		command = append(command, home(i, "example"))
	}
	f.run(command...)
	f.run("control", workers[0].Config.Output, "block", "hold.test")
	if status := f.wantEnd(api.Finished, workers...); status.Harvest == nil || *status.Harvest != 21.0/(12*9+21) {
		f.t.Errorf("21 pages are on the topic, and the status is %s", &workers[1].stdout)
	}
}

func snapshots(f *fleet, servers *natstest.Cluster) {
	const sites, pages, links = 4, 12, 8000 // each page's links are too many for one message
	f.Config.Cluster.Shards, f.Config.Scope.MaxHops, f.Config.Scope.Within = 1, 1, "seed-hosts"
	for i := range sites {
		site, hrefs := ct.Site{}, []string{}
		for page := range pages {
			random, outward := simweb.Random(fmt.Sprint(i, page)), []string{fmt.Sprint("/further", page)}
			for range links {
				outward = append(outward, fmt.Sprintf("http://elsewhere.invalid/%x", random.Uint64()))
			}
			hrefs = append(hrefs, fmt.Sprint("/", page))
			site[hrefs[page]], site[outward[0]] = ct.Page(outward...), ct.Page()
		}
		site["/"] = ct.Page(hrefs...)
		f.Add(fmt.Sprint("site", i, ".test"), site)
		f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, home(i, "test"))
	}
	f.hold()
	first, name := f.start(1)[0], f.Config.Cluster.Name
	f.await("the pages", func() bool { return len(f.Requested()) == sites*(1+pages) })
	f.await("a snapshot in place of the log", func() bool {
		return servers.Stream(f.t, name, "snapshots").State.Msgs > 0 && servers.Stream(f.t, name, "log").State.FirstSeq > 2
	})
	f.run("control", first.Config.Output, "block", "hold.test")
	f.wantEnd(api.Finished, first)

	f.Config.Scope.MaxHops = 2
	second := f.start(1)[0]
	f.wantEnd(api.Finished, second)
	if got := len(archived(second)); got != sites*pages || len(f.Requested()) != sites*(1+2*pages) {
		f.t.Errorf("the second worker has %d pages, of %d requests", got, len(f.Requested()))
	}
}
