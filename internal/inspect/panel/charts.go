package panel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

// maxBars is the most rows of a bar chart; the rest are summed in the last.
const maxBars = 10

type bar struct {
	Label, Class string
	Count        int64
	Width        string // as a share of the longest
}

func scale(bars []bar, rest string) []bar {
	if len(bars) > maxBars {
		sum := bar{Label: rest, Class: "plain"}
		for _, b := range bars[maxBars-1:] {
			sum.Count += b.Count
		}
		bars = append(bars[:maxBars-1], sum)
	}
	var most int64
	for _, b := range bars {
		most = max(most, b.Count)
	}
	for i := range bars {
		bars[i].Width = fmt.Sprintf("%.1f%%", max(1, 100*float64(bars[i].Count)/float64(most)))
	}
	return bars
}

func hopBars(o api.Overview) (bars []bar) {
	if o.QueuedAssets > 0 {
		bars = append(bars, bar{Label: "assets", Class: "plain", Count: o.QueuedAssets})
	}
	for hop, count := range o.QueuedByHop {
		if count > 0 {
			bars = append(bars, bar{Label: fmt.Sprint("hop ", hop), Count: count})
		}
	}
	return scale(bars, "further")
}

func codeBars(o api.Overview) (bars []bar) {
	for code, count := range o.Statuses {
		class := map[int]string{2: "good", 3: "", 4: "warn"}[code/100]
		if code >= 500 {
			class = "bad"
		}
		bars = append(bars, bar{Label: fmt.Sprint(code), Class: class, Count: count})
	}
	for cause, count := range o.Failures {
		bars = append(bars, bar{Label: cause, Class: "bad", Count: count})
	}
	return scale(largestFirst(bars), "other")
}

func ruleBars(counts map[string]int64) (bars []bar) {
	for rule, count := range counts {
		bars = append(bars, bar{Label: rule, Class: "plain", Count: count})
	}
	return scale(largestFirst(bars), "other")
}

func largestFirst(bars []bar) []bar {
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Label, b.Label)) })
	return bars
}

// curve is a rate over time, in a box of 1000 by 100 that is stretched to fit.
type curve struct {
	Line      string
	Top, Half float64
	From, To  float64 // seconds into the crawl
	PeakBytes int64
}

// newCurve returns nil until there are two points to join.
func newCurve(t api.Throughput) *curve {
	if !t.Recent {
		t.Points = smooth(t.Points)
	}
	if len(t.Points) < 2 {
		return nil
	}
	c := &curve{From: t.Points[0].Elapsed, To: t.Points[len(t.Points)-1].Elapsed}
	peak := 0.0
	for _, p := range t.Points {
		peak = max(peak, p.Requests)
		c.PeakBytes = max(c.PeakBytes, int64(p.Bytes))
	}
	c.Top = roundUp(cmp.Or(peak, 1))
	c.Half = c.Top / 2
	var line strings.Builder
	for _, p := range t.Points {
		fmt.Fprintf(&line, "%.1f,%.1f ", 1000*(p.Elapsed-c.From)/(c.To-c.From), 100-100*p.Requests/c.Top)
	}
	c.Line = line.String()
	return c
}

// smooth leaves out a history's last stretch, which the crawl did not fill, and blends
// each of the others with its neighbours, since hosts that share one delay go in waves.
func smooth(points []api.Point) []api.Point {
	const reach = 3
	points = points[:max(len(points)-1, 0)]
	blended := slices.Clone(points)
	for i := range blended {
		var sum, weights float64
		for j := max(i-reach, 0); j < min(i+reach+1, len(points)); j++ {
			weight := float64(reach + 1 - max(i-j, j-i))
			sum += weight * points[j].Requests
			weights += weight
		}
		blended[i].Requests = sum / weights
	}
	return blended
}

// roundUp returns a number no less than n that is easy to read, as is its half.
func roundUp(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	for _, step := range []float64{1, 1.2, 1.6, 2, 3, 4, 6, 8} {
		if n <= step*unit {
			return step * unit
		}
	}
	return 10 * unit
}
