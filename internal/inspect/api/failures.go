package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/parser"
)

// sampledFailures is how many URLs stand for each cause.
const sampledFailures = 3

// Failure is the URLs that one cause has cost.
type Failure struct {
	Cause   string       `json:"cause"`
	Failed  int64        `json:"failed"` // for good, unless they are retried
	Owed    int64        `json:"owed"`
	Samples []parser.URL `json:"samples"`
}

// Failures returns the causes, the costliest first.
func (c *Client) Failures(ctx context.Context) ([]Failure, error) {
	return ask(ctx, c, failuresQuestion{})
}

type failuresQuestion struct{}

func (failuresQuestion) path() string { return "/failures" }

func (failuresQuestion) answer(l *ledger.View, _ *Live, now time.Time) []Failure {
	byCause := map[string]*Failure{}
	of := func(cause string) *Failure {
		if byCause[cause] == nil {
			byCause[cause] = &Failure{Cause: cause, Samples: []parser.URL{}}
		}
		return byCause[cause]
	}
	for cause, urls := range l.Quality(now).FailedBy {
		of(cause).Failed = urls
	}
	hosts, _ := examine(l, now, func(string, int64) bool { return true })
	for _, h := range hosts {
		if h.Cause == "" {
			continue
		}
		of(h.Cause).Owed += h.Queued
		for u := range l.Queued(h.Name) {
			of(h.Cause).sample(u)
			break
		}
	}
	examined := 0
	for page := range l.Pages("") {
		if f := byCause[page.Outcome]; f != nil {
			f.sample(page.URL)
		}
		examined++
		if examined == mostHostURLs {
			break
		}
	}

	failures := []Failure{}
	for _, f := range byCause {
		if f.Failed+f.Owed > 0 {
			failures = append(failures, *f)
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Failed+b.Owed, a.Failed+a.Owed), cmp.Compare(a.Cause, b.Cause))
	})
	return failures
}

func (f *Failure) sample(u parser.URL) {
	if len(f.Samples) < sampledFailures {
		f.Samples = append(f.Samples, u)
	}
}
