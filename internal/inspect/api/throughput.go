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
	for e, err := range file.Outlines(0) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Throughput{}, err
		}
		h.Add(&e.Entry)
	}
	return h.Throughput(), nil
}
