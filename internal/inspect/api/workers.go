package api

import (
	"fmt"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Worker is one of a cluster's workers, as it last reported.
type Worker struct {
	Name     string    `json:"name"`
	Region   string    `json:"region,omitempty"`
	Working  bool      `json:"working"`          // false for all in a folder at rest, which cannot know
	Outage   string    `json:"outage,omitempty"` // for which it has handed its shards on
	Reported time.Time `json:"reported"`
	Shards   int       `json:"shards"`
	Pages    int64     `json:"pages"` // in its folder
	Archived int64     `json:"archived_bytes"`
}

func workersOf(reported []ledger.Worker, isRunning bool) (workers []Worker) {
	for _, r := range reported {
		w := Worker{Name: r.Name, Region: r.Region, Working: r.IsAlive && isRunning, Outage: r.Outage, Reported: r.Reported, Pages: r.Pages, Archived: r.Archived}
		if w.Working {
			w.Shards = r.Shards
		}
		workers = append(workers, w)
	}
	return workers
}

func (w Worker) String() string {
	name, state := w.Name, "last seen "+Stamp(w.Reported)
	if w.Region != "" {
		name += " in " + w.Region
	}
	if w.Working {
		state = "working on " + Count(int64(w.Shards), "shard")
	}
	if w.Working && w.Outage != "" {
		state += ", since " + w.Outage
	}
	return fmt.Sprintf("%s: %s, %s", name, Count(w.Pages, "page"), state)
}
