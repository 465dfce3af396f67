package crawl

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/base/disk"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

const (
	keptSamples = 300
	lineEvery   = 5 * time.Second
)

// monitor is what the loop knows of the present moment, none of which is stored.
type monitor struct {
	samples   []api.Sample
	freeSpace int64
	diskIsLow bool
	length    lengthWatch
	printed   time.Time
	line      string // the last that was logged

	output sync.Mutex
	drawn  bool // a progress line stands on the terminal
}

func (lp *loop) live() *api.Live {
	return &api.Live{
		InFlight: lp.inFlight, Resolving: lp.resolving, Connections: lp.connections,
		Stopping: lp.isStopping(), DiskIsLow: lp.monitor.diskIsLow, FreeSpace: lp.monitor.freeSpace,
		Samples: lp.monitor.samples, Lookups: lp.lookups.status(), Outage: cmp.Or(lp.coordinator.Outage(), lp.outage()),
	}
}

// observe takes a sample, watches the disk and shows progress.
func (lp *loop) observe(now time.Time) {
	m, t := &lp.monitor, lp.ledger.View.Whole(now)
	sample := api.Sample{Time: now, Pages: t.Pages, Requests: t.Requests, Bytes: t.Bytes, CPU: cpuTime(), Stalled: lp.checkpoints.stalled}
	m.samples = append(m.samples[max(0, len(m.samples)+1-keptSamples):], sample)
	lp.watchDisk()
	lp.watchLength(now)

	isTerminal := progress.IsTerminal(lp.options.Log)
	if m.printed.IsZero() {
		m.printed = now
	} else if lp.options.Log != io.Discard && (isTerminal || now.Sub(m.printed) >= lineEvery) {
		line := api.StatusOf(lp.ledger.View, lp.live(), now).Line(isTerminal)
		m.printed = now
		if isTerminal {
			lp.show(line, true)
		} else if line != m.line {
			m.line = line
			lp.notify("%s", line)
		}
	}
}

// notify tells the operator something. Any goroutine may call it.
func (lp *loop) notify(format string, args ...any) { lp.show(fmt.Sprintf(format+"\n", args...), false) }

// show writes text in place of the progress line, if one stands.
func (lp *loop) show(text string, isProgress bool) {
	m := &lp.monitor
	m.output.Lock()
	defer m.output.Unlock()
	if m.drawn {
		text = "\r\x1b[K" + text
	}
	m.drawn = isProgress
	fmt.Fprint(lp.options.Log, text)
}

// watchDisk pauses the crawl while the disk is nearly full.
func (lp *loop) watchDisk() {
	free, size, ok := disk.Space(lp.Config.Output)
	least := int64(lp.Config.Archive.MinFreeSpace)
	if least == 0 {
		least = min(1e9, size/100)
	}
	m, wasLow := &lp.monitor, lp.monitor.diskIsLow
	m.freeSpace, m.diskIsLow = free, ok && free < least
	if m.diskIsLow && !wasLow {
		lp.notify("Paused: the disk has %s free. The crawl goes on when it has %s.", humanize.Bytes(uint64(free)), humanize.Bytes(uint64(least)))
	} else if wasLow && !m.diskIsLow {
		lp.notify("The disk has room again.")
	}
}
