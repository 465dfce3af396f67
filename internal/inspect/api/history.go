package api

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// History sums up a crawl's whole throughput from its journal. The zero value is empty.
type History struct {
	Sums     [maxPoints]Point `cbor:"1,keyasint"`
	Halvings int              `cbor:"2,keyasint"`
	Elapsed  time.Duration    `cbor:"3,keyasint"`
	Last     time.Time        `cbor:"4,keyasint"`
}

// step is the time that a point spans.
func (h *History) step() time.Duration { return 50 * time.Millisecond << h.Halvings }

// Add counts the journal's next entry.
func (h *History) Add(e *journal.Entry) {
	if e.Start != nil {
		h.Last = e.Time
	}
	if e.Visit == nil || e.Visit.Stored.File == "" {
		return
	}
	sums := &h.Sums
	h.Elapsed += max(0, e.Time.Sub(h.Last))
	h.Last = e.Time
	for ; h.Elapsed >= h.step()*maxPoints; h.Halvings++ {
		for i := range maxPoints / 2 {
			sums[i] = Point{0, sums[2*i].Requests + sums[2*i+1].Requests, sums[2*i].Bytes + sums[2*i+1].Bytes}
		}
		clear(sums[maxPoints/2:])
	}
	sums[h.Elapsed/h.step()].Requests++
	sums[h.Elapsed/h.step()].Bytes += float64(e.Visit.Bytes)
}

// Throughput returns the rates so far.
func (h *History) Throughput() Throughput {
	t := Throughput{Points: make([]Point, h.Elapsed/h.step()+1)}
	seconds := h.step().Seconds()
	for i := range t.Points {
		t.Points[i] = Point{float64(i+1) * seconds, h.Sums[i].Requests / seconds, h.Sums[i].Bytes / seconds}
	}
	return t
}
