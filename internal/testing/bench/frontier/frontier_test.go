//go:build linux

package frontier

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestMain(m *testing.M) { bench.Main(m, job.run) }

// BenchmarkFrontier fills a frontier in one process and opens it again in another.
// Each URL goes to a host drawn at random, which is the worst order there is.
func BenchmarkFrontier(b *testing.B) {
	j := job{Path: filepath.Join(b.TempDir(), "state.db"), URLs: bench.Pick(100_000, 10_000_000, 100_000_000)}
	j.Hosts = min(j.URLs/10, 1_000_000)
	cost, tenths := measure(b, bench.Profiled(bench.Child(b, j)...))
	rate := func(took time.Duration) float64 { return float64(j.URLs/10) / took.Seconds() }
	for i, tenth := range tenths {
		b.Logf("up to %9d URLs: %7.0f a second, %7.0f a CPU-second", (i+1)*j.URLs/10, rate(tenth.Wall), rate(tenth.CPU))
	}
	info, err := os.Stat(j.Path)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(rate(tenths[9].Wall), "last-urls/s")
	b.ReportMetric(rate(tenths[9].CPU), "last-urls/cpu-s")
	b.ReportMetric(rate(tenths[9].CPU)/rate(tenths[0].CPU), "last/first")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "MB")
	b.ReportMetric(float64(info.Size())/1e6, "disk-MB")

	evict(b, j.Path)
	j.Restart = true
	cost, steps := measure(b, bench.Child(b, j))
	b.ReportMetric(steps[0].Wall.Seconds(), "restart-s")
	b.ReportMetric(steps[0].CPU.Seconds(), "restart-cpu-s")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "restart-MB")
}

// evict drops a synced file from the page cache, as a reboot would.
func evict(b *testing.B, path string) {
	file, err := os.Open(path)
	if err == nil {
		err = errors.Join(unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED), file.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
}

func measure(b *testing.B, args []string) (whole bench.Cost, steps []bench.Cost) {
	var out bytes.Buffer
	command := bench.Command(b.Context(), args...)
	command.Stdout = &out
	whole = bench.Run(b, command)
	if err := json.Unmarshal(out.Bytes(), &steps); err != nil {
		b.Fatal(err)
	}
	return whole, steps
}

// job is the work of one process, which prints the cost of each of its steps.
type job struct {
	Path        string
	URLs, Hosts int
	Restart     bool
}

func (j job) run() error {
	var steps []bench.Cost
	start, used := time.Now(), bench.CPUTime()
	lap := func() {
		steps = append(steps, bench.Cost{Wall: time.Since(start), CPU: bench.CPUTime() - used})
		start, used = time.Now(), bench.CPUTime()
	}
	db, err := store.Open(j.Path, false)
	if err != nil {
		return err
	}
	if j.Restart {
		err = j.restart(frontier.Attach(db), lap)
	} else {
		err = j.fill(db, lap)
	}
	return errors.Join(err, db.Err(), db.Close(), json.NewEncoder(os.Stdout).Encode(steps))
}

// item returns the nth URL, of about 70 bytes.
func (j job) item(n int) frontier.Item {
	var buffer [96]byte
	u := strconv.AppendUint(append(buffer[:0], "https://www.site-"...), uint64(n)*0x9e3779b97f4a7c15>>24%uint64(j.Hosts), 10)
	u = strconv.AppendInt(append(u, ".example/news/2026/a-story-of-some-kind-"...), int64(n), 10)
	return frontier.Item{URL: parser.URL(u), Key: xxh3.Hash(u), Band: 2}
}

// fill looks each URL up before it pushes it, and commits beside the pushing, as a crawl does.
func (j job) fill(db *store.DB, lap func()) error {
	f, committed := frontier.Attach(db), make(chan error, 1)
	committed <- nil
	for n := 1; n <= j.URLs; n++ {
		if item := j.item(n); f.Label(item.Key).State == frontier.Unknown {
			f.Push(item, frontier.Label{State: frontier.Queued, Hop: 2}, uint64(n))
		}
		if db.Size() > 48<<20 || n == j.URLs {
			if err := <-committed; err != nil {
				return err
			}
			db.Freeze()
			go func() { committed <- db.Commit() }()
		}
		if n%(j.URLs/10) == 0 && n < j.URLs {
			lap()
		}
	}
	defer lap()
	return <-committed
}

// restart is timed until every host stands at the gate and the first has its URL.
// Then it checks that nothing was lost.
func (j job) restart(f *frontier.Frontier, lap func()) error {
	gate, waiting := frontier.NewGate(0), int64(0)
	for host := range f.Hosts() {
		band, _ := f.FirstBand(host)
		gate.Admit(host, time.Time{}, band)
		waiting += f.Waiting(host)
	}
	turn, _ := gate.Next(time.Now())
	first, _, _ := f.Head(turn.Host, frontier.Queued)
	lap()
	// Two keys in 100 million are equal about once in 4,000 such sets, but not in this one.
	if known := f.Counts().Known; first != j.item(1) || known != int64(j.URLs) || waiting != known {
		return fmt.Errorf("after a restart, %d URLs are known and %d wait, and the first is %q", known, waiting, first.URL)
	}
	for n := j.URLs; n > 0; n -= 997 {
		if item := j.item(n); f.Label(item.Key).State != frontier.Queued {
			return fmt.Errorf("after a restart, %s is not queued", item.URL)
		}
	}
	return nil
}
