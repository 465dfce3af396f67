package frontier

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// model is a frontier as a map and one list.
type model struct {
	labels map[uint64]Label
	items  map[uint64]Item
	pushed []pushed
}

type pushed struct {
	Item
	label Label
}

func (m model) clone() model {
	return model{maps.Clone(m.labels), maps.Clone(m.items), slices.Clone(m.pushed)}
}

func (m *model) isLive(p pushed) bool {
	now := m.labels[p.Key]
	return now.State == p.label.State && now.Attempts == p.label.Attempts
}

// peek returns the index of a queue's first live item, or -1, and drops the dead before it.
func (m *model) peek(host string, queue State) int {
	for {
		first := -1
		for i, p := range m.pushed {
			if p.URL.Host() == host && p.label.State == queue && (first < 0 || p.Band < m.pushed[first].Band) {
				first = i
			}
		}
		if first < 0 || m.isLive(m.pushed[first]) {
			return first
		}
		m.pushed = slices.Delete(m.pushed, first, first+1)
	}
}

// machine does the same to a frontier and its model. Each method is one kind of step.
type machine struct {
	path           string
	f              *Frontier
	now, committed model
}

func testHosts() []string { return []string{"a.example", "a.example.org", "[2001:db8::1]"} }

// testItem's URLs vary in scheme, port and length, so that some fill a block quickly.
func testItem(n int) Item {
	scheme, port := []string{"http", "https"}[n%2], []string{"", ":8080"}[n/2%2]
	u := fmt.Sprintf("%s://%s%s/%d%s", scheme, testHosts()[n%3], port, n, strings.Repeat("x", n%5/4*7000))
	return Item{URL: parser.URL(u), Key: uint64(n), Provenance: uint32(n) << 24}
}

func drawLabel(t *rapid.T, states ...State) Label {
	return Label{
		State: rapid.SampledFrom(states).Draw(t, "state"), Hop: rapid.Uint8().Draw(t, "hop"), Boosted: rapid.Bool().Draw(t, "boosted"),
		Attempts: rapid.SampledFrom([]uint8{0, 0, 0, 1, 15}).Draw(t, "attempts"), Score: rapid.Uint16().Draw(t, "score"),
	}
}

func drawBand(t *rapid.T) uint8 { return rapid.SampledFrom([]uint8{0, 1, 1, 255}).Draw(t, "band") }

func (m *machine) Push(t *rapid.T) {
	first, label, band := rapid.IntRange(0, 150).Draw(t, "first"), drawLabel(t, Queued, Queued, Due), drawBand(t)
	for n := range rapid.SampledFrom([]int{1, 1, 3, 4 * markSpacing}).Draw(t, "count") {
		item := testItem(first + n)
		item.Band = band
		want := !slices.ContainsFunc(m.now.pushed, func(p pushed) bool {
			return p.label.State == label.State && p.Band <= band && p.URL.Host() == item.URL.Host()
		})
		if got := m.f.Push(item, label, 0); got != want {
			t.Fatalf("Push says that its band is a new first: %t", got)
		}
		m.now.labels[item.Key], m.now.items[item.Key] = label, item
		m.now.pushed = append(m.now.pushed, pushed{item, label})
	}
}

func (m *machine) Drop(t *rapid.T) {
	m.relabel(testItem(rapid.IntRange(0, 150).Draw(t, "item")), drawLabel(t, Done, Failed, Excluded))
}

func (m *machine) relabel(item Item, label Label) {
	m.f.Relabel(item, label, 0)
	m.now.labels[item.Key], m.now.items[item.Key] = label, item
}

func (m *machine) Take(t *rapid.T) {
	host, queue := rapid.SampledFrom(testHosts()).Draw(t, "host"), rapid.SampledFrom([]State{Queued, Due}).Draw(t, "queue")
	for range rapid.SampledFrom([]int{1, 2, 2 * markSpacing}).Draw(t, "count") {
		item, label, ok := m.f.Head(host, queue)
		i := m.now.peek(host, queue)
		if ok != (i >= 0) {
			t.Fatalf("Head finds an item: %t", ok)
		} else if !ok {
			return
		}
		if want := m.now.pushed[i]; item != want.Item || label != m.now.labels[item.Key] {
			t.Fatalf("Head = %.60v %v, want %.60v %v", item, label, want.Item, m.now.labels[want.Key])
		}
		if rapid.IntRange(0, 3).Draw(t, "postpone") > 0 {
			m.relabel(item, Label{State: Done})
			continue
		}
		band := drawBand(t)
		m.f.Postpone(item, band)
		item.Band = band
		m.now.pushed = append(slices.Delete(m.now.pushed, i, i+1), pushed{item, label})
	}
}

func (m *machine) Commit(t *rapid.T) {
	if err := m.f.Commit(); err != nil {
		t.Fatal(err)
	}
	m.committed = m.now.clone()
}

func (m *machine) Crash(t *rapid.T) {
	err := m.f.db.Close()
	if err == nil {
		m.f, err = Open(m.path)
	}
	if err != nil {
		t.Fatal(err)
	}
	m.now = m.committed.clone()
}

func (m *machine) Check(t *rapid.T) {
	counts, waiting := Counts{Known: int64(len(m.now.labels))}, map[string]map[uint64]Label{}
	for _, host := range testHosts() {
		waiting[host] = map[uint64]Label{}
	}
	for key, label := range m.now.labels {
		if got := m.f.Label(key); got != label {
			t.Fatalf("Label(%d) = %v, want %v", key, got, label)
		}
		switch label.State {
		case Queued:
			counts.Queued[label.Hop]++
		case Due:
			counts.Due++
		default:
			continue
		}
		waiting[m.now.items[key].URL.Host()][key] = label
	}
	if got := m.f.Counts(); got != counts {
		t.Fatalf("Counts = %v, want %v", got, counts)
	}
	for host, want := range waiting {
		got := map[uint64]Label{}
		for item, label := range m.f.Items(host) {
			got[item.Key] = label
		}
		if !maps.Equal(got, want) || m.f.Waiting(host) != int64(len(want)) {
			t.Fatalf("%s has %d waiting: %v, want %v", host, m.f.Waiting(host), got, want)
		}
		lowest, has := uint8(255), false
		for _, p := range m.now.pushed {
			if p.URL.Host() == host {
				lowest, has = min(lowest, p.Band), true
			}
		}
		if band, ok := m.f.FirstBand(host); band != lowest || ok != has {
			t.Fatalf("FirstBand(%s) = %d, %t, want %d, %t", host, band, ok, lowest, has)
		}
	}
}

func TestFrontierMatchesModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "frontier.db")
	testkit.Property(t, func(t *rapid.T) {
		f, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		empty := model{labels: map[uint64]Label{}, items: map[uint64]Item{}}
		m := &machine{path: path, f: f, now: empty, committed: empty.clone()}
		defer os.Remove(path)
		defer func() { _ = m.f.db.Close() }()
		t.Repeat(rapid.StateMachineActions(m))
	})
}

func open(t *testing.T, path string) *Frontier {
	t.Helper()
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.db.Close() })
	return f
}

func TestHostsKeepTheirOrderAcrossBlocksAndRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "frontier.db")
	var want []string
	for range 3 {
		f := open(t, path)
		for range hostsPerBlock + 7 {
			host := fmt.Sprintf("h%d.example", 1000-len(want))
			f.Push(Item{URL: parser.URL("http://" + host + "/"), Key: uint64(len(want))}, Label{State: Queued}, 0)
			want = append(want, host)
		}
		if got := slices.Collect(f.AllHosts()); !slices.Equal(got, want) {
			t.Fatalf("Hosts = %v, want %v", got, want)
		}
		for _, host := range want {
			if item, _, _ := f.Head(host, Queued); item.URL.Host() != host {
				t.Errorf("Head(%s) = %v", host, item)
			}
		}
		if err := f.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHostsWithOneHashStayApart(t *testing.T) {
	hosts := open(t, filepath.Join(t.TempDir(), "frontier.db")).hosts
	first := hosts.add("a.example")
	_, key := hosts.find("b.example")
	hosts.ids.Put(key, uint32(first)+1)
	if second := hosts.add("b.example"); second == first || hosts.get("b.example").name != "b.example" {
		t.Errorf("the hosts are numbered %d and %d", first, second)
	}
}

func TestPostponingTheOnlyItemKeepsItWaiting(t *testing.T) {
	f, item := open(t, filepath.Join(t.TempDir(), "frontier.db")), testItem(0)
	f.Push(item, Label{State: Queued}, 0)
	f.Head("a.example", Queued)
	f.Postpone(item, 9)
	if f.Waiting("a.example") != 1 {
		t.Errorf("Waiting = %d", f.Waiting("a.example"))
	}
}

func TestTraceFollowsTheLatestSources(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "frontier.db"))
	const seed = 99 // here a source is the key of the page that holds the link
	f.Push(testItem(1), Label{State: Queued}, seed)
	f.Push(testItem(2), Label{State: Queued, Hop: 1}, 1)
	f.Push(testItem(3), Label{State: Queued, Hop: 5}, 77)
	for n := range 5000 {
		f.Relabel(testItem(100+n), Label{State: Excluded}, 1)
	}
	f.Push(testItem(3), Label{State: Queued, Hop: 2}, 2)
	f.Relabel(testItem(3), Label{State: Done, Hop: 2}, 0)

	var got []Label
	f.Trace(3, func(label Label, source uint64) (uint64, bool) {
		got = append(got, label)
		return source, source != seed
	})
	if want := []Label{{State: Done, Hop: 2}, {State: Queued, Hop: 1}, {State: Queued}}; !slices.Equal(got, want) {
		t.Errorf("Trace gave %v, want %v", got, want)
	}
}

func TestDamagedHostsStopCommits(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "frontier.db"))
	f.db.Put("queue-ends", store.Key(0), []byte("\x09a.exam"))
	f.Head("a.example", Queued)
	if err := f.Commit(); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("Commit = %v", err)
	}
}
