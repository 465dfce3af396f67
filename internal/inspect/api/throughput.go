package api

import (
	"cmp"
	"context"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// maxPoints is even, because a history that outgrows it is halved.
	maxPoints = 100
	// smoothing is the seconds that a recent point spans. Hosts that share one delay go in waves.
	smoothing = 10
)

// Throughput is the rate of requests over time.
type Throughput struct {
	// Recent says that the points are the last minutes of a running crawl. Otherwise
	// they span all its runs, without the time between them.
	Recent bool    `json:"recent"`
	Points []Point `json:"points"`
}

// Point is the rate over the stretch since the point before or, if recent, over ten seconds.
type Point struct {
	Elapsed  float64 `json:"elapsed_seconds"`
	Requests float64 `json:"requests_per_second"`
	Bytes    float64 `json:"bytes_per_second"`
}

// Throughput returns the recent rate of a running crawl, or the whole history of one that is not.
func (c *Client) Throughput(ctx context.Context) (Throughput, error) {
	q := recentQuestion{}
	return reach[Throughput](ctx, c, q.path(), q, func([]byte) ([]byte, error) {
		return remember(c, q.path(), func() (Throughput, error) { return readHistory(ctx, c.dir) })
	})
}

type recentQuestion struct{}

func (recentQuestion) path() string { return "/throughput" }

func (recentQuestion) answer(l *ledger.View, live *Live, now time.Time) Throughput {
	t := Throughput{Recent: true, Points: []Point{}}
	for i := 1; i < len(live.Samples); i++ {
		before := live.Samples[max(0, i-smoothing)]
		s := live.Samples[i]
		if span := s.Time.Sub(before.Time).Seconds(); span > 0 {
			elapsed := l.Totals().ElapsedAt(now) - now.Sub(s.Time)
			t.Points = append(t.Points, Point{elapsed.Seconds(), float64(s.Requests-before.Requests) / span, float64(s.Bytes-before.Bytes) / span})
		}
	}
	return t
}

func readHistory(ctx context.Context, dir folder.Dir) (Throughput, error) {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return Throughput{}, err
	}
	defer file.Close()
	var h History
	for e, err := range file.Outlines() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Throughput{}, err
		}
		h.Add(&e.Entry)
	}
	return h.Throughput(), nil
}

// History sums up a crawl's whole throughput from its journal. The zero value is empty.
type History struct {
	sums     [maxPoints]Point
	halvings int
	elapsed  time.Duration
	last     time.Time
}

// step is the time that a point spans.
func (h *History) step() time.Duration { return 50 * time.Millisecond << h.halvings }

// Add counts the journal's next entry.
func (h *History) Add(e *journal.Entry) {
	if e.Start != nil {
		h.last = e.Time
	}
	if e.Visit == nil || e.Visit.Stored.File == "" {
		return
	}
	sums := &h.sums
	for h.elapsed, h.last = h.elapsed+max(0, e.Time.Sub(h.last)), e.Time; h.elapsed >= h.step()*maxPoints; h.halvings++ {
		for i := range maxPoints / 2 {
			sums[i] = Point{0, sums[2*i].Requests + sums[2*i+1].Requests, sums[2*i].Bytes + sums[2*i+1].Bytes}
		}
		clear(sums[maxPoints/2:])
	}
	sums[h.elapsed/h.step()].Requests++
	sums[h.elapsed/h.step()].Bytes += float64(e.Visit.Bytes)
}

// Throughput returns the rates so far.
func (h *History) Throughput() Throughput {
	t := Throughput{Points: make([]Point, h.elapsed/h.step()+1)}
	seconds := h.step().Seconds()
	for i := range t.Points {
		t.Points[i] = Point{float64(i+1) * seconds, h.sums[i].Requests / seconds, h.sums[i].Bytes / seconds}
	}
	return t
}
