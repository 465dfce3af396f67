package panel

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

func TestWorkersAreListedOnlyForACluster(t *testing.T) {
	render := func(workers ...api.Worker) string {
		var html strings.Builder
		if err := Parse(`{{template "workers" .}}`).Execute(&html, api.Status{Workers: workers}); err != nil {
			t.Fatal(err)
		}
		return html.String()
	}
	if html := render(); html != "" {
		t.Errorf("one machine gave %q", html)
	}
	html := render(api.Worker{Name: "<one>", Working: true, Pages: 1200}, api.Worker{Name: "two", Reported: time.Unix(0, 0)})
	for _, want := range []string{"&lt;one&gt;", ">working<", ">1,200<", "last seen 1970-01-01"} {
		if !strings.Contains(html, want) {
			t.Errorf("%s is not in %s", want, html)
		}
	}
}

func TestDrawnKeywordsStayText(t *testing.T) {
	var (
		html strings.Builder
		o    api.Overview
	)
	o.Keywords = []string{"firn", "<b>"}
	if err := Parse(`{{template "headline" .}}`).Execute(&html, o); err != nil || !strings.Contains(html.String(), "firn</bdi>, <bdi>&lt;b&gt;") {
		t.Errorf("%s, %v", &html, err)
	}
}

func TestAHistoryIsDrawnWithoutItsWavesOrItsUnfilledEnd(t *testing.T) {
	points := make([]api.Point, 21)
	for i := range 20 {
		points[i].Requests = float64(50 + 100*(i%2))
	}
	drawn := smooth(points)
	for i, p := range drawn {
		if math.Abs(p.Requests-100) > 10 {
			t.Errorf("point %d is %g", i, p.Requests)
		}
	}
	if len(drawn) != 20 || newCurve(api.Throughput{}) != nil {
		t.Errorf("%d points", len(drawn))
	}
}
