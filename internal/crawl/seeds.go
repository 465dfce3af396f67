package crawl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/download"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/seeds"
)

const seedsPerEntry = 5000

// unreadSources returns the config's seeds, less the sources that the crawl has read
// before. So a resumed crawl downloads nothing, and "latest" stays the release it was.
func unreadSources(ctx context.Context, t *ledger.Totals, p *Prepared, downloads *download.Client) (sources []journal.Seeds, err error) {
	hash := xxh3.New()
	for _, seed := range p.Listed {
		fmt.Fprintln(hash, seed.URL, seed.Bare)
	}
	if digest := fmt.Sprintf("list %x", hash.Sum64()); len(p.Listed) > 0 && !slices.Contains(t.Sources, digest) {
		sources = append(sources, journal.Seeds{List: p.Listed, Completes: digest})
	}
	if p.Config.Seeds.CommonCrawl == nil {
		return sources, nil
	}

	cc := *p.Config.Seeds.CommonCrawl
	ranked := journal.Seeds{Completes: fmt.Sprintf("release %x", xxh3.HashString(fmt.Sprint(cc.Release, cc.Top, cc.Level, cc.By, cc.Suffixes, cc.MaxPerDomain)))}
	if slices.Contains(t.Sources, ranked.Completes) {
		return sources, nil
	}
	if t.Release != "" && strings.EqualFold(cc.Release, "latest") {
		cc.Release = t.Release
	}
	if ranked.List, ranked.Release, err = seeds.Ranked(ctx, downloads, cc); err != nil {
		return nil, fmt.Errorf("reading seeds: %w", err)
	}
	return append(sources, ranked), nil
}

// addSeeds records the seeds that are new. A source counts as read only after its
// last entry, so one that a kill cut short is read again.
func (lp *loop) addSeeds(sources []journal.Seeds) error {
	for _, source := range sources {
		for chunk := range slices.Chunk(source.List, seedsPerEntry) {
			chunk = slices.DeleteFunc(chunk, func(seed journal.Seed) bool { return lp.ledger.IsSeed(seed.URL) })
			if err := lp.ledger.Record(&journal.Entry{Time: time.Now(), Seeds: &journal.Seeds{List: chunk, Release: source.Release}}); err != nil {
				return err
			}
			if err := lp.checkpointIfFull(); err != nil {
				return err
			}
		}
		if err := lp.ledger.Record(&journal.Entry{Time: time.Now(), Seeds: &journal.Seeds{Completes: source.Completes}}); err != nil {
			return err
		}
	}
	return nil
}
