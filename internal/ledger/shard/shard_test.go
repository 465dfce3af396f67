package shard_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// A site's shard is stored in NATS and in each folder, so it may never change.
func TestSitesKeepTheirShards(t *testing.T) {
	m := shard.NewMap(&config.Cluster{Shards: 100, Regions: map[string][]string{"britain": {"uk"}, "academe": {"ac.uk", "edu"}}})
	for site, want := range map[string]journal.ShardID{"example.com": 47, "192.0.2.1": 24, "example.edu": 114, "example.ac.uk": 111, "example.co.uk": 211, "mac.uk": 299} {
		if got := m.Of(site); got != want {
			t.Errorf("%s is in shard %d, want %d", site, got, want)
		}
	}
}

func TestDealsAreEvenAndKeepToRegions(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 80).Draw(t, "shards")
		m := shard.NewMap(&config.Cluster{Shards: size, Regions: map[string][]string{"a": {"de"}, "b": {"jp"}}})
		var workers []shard.Worker
		for i, region := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "b"}), 1, 12).Draw(t, "regions") {
			workers = append(workers, shard.Worker{Name: fmt.Sprint("w", i), Region: region})
		}
		owners := m.Deal(workers)
		if !slices.Equal(owners, m.Deal(rapid.Permutation(workers).Draw(t, "order"))) {
			t.Fatal("the deal depends on the workers' order")
		}
		for block, region := range []string{"", "a", "b"} {
			isManned := region != "" && slices.ContainsFunc(workers, func(w shard.Worker) bool { return w.Region == region })
			var loads []int
			dealt := 0
			for _, w := range workers {
				if !isManned || w.Region == region {
					load := len(slices.DeleteFunc(slices.Clone(owners[block*size:][:size]), func(owner string) bool { return owner != w.Name }))
					loads, dealt = append(loads, load), dealt+load
				}
			}
			if dealt != size || slices.Max(loads)-slices.Min(loads) > 1 {
				t.Fatalf("the loads in region %q are %v", region, loads)
			}
		}
	})
}

func TestANewWorkerMovesFewShards(t *testing.T) {
	m := shard.NewMap(&config.Cluster{Shards: 1024})
	var workers []shard.Worker
	for i := range 11 {
		workers = append(workers, shard.Worker{Name: fmt.Sprint("w", i)})
	}
	before, moved := m.Deal(workers[:10]), 0
	for id, owner := range m.Deal(workers) {
		if owner != before[id] {
			moved++
		}
	}
	if least := m.Len() / 11; moved < least || moved > 2*least {
		t.Errorf("%d shards moved, where %d must", moved, least)
	}
}
