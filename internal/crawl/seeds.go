package crawl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const seedsPerEntry = 5000

// sourceDigests names a config's sources of seeds. One that it lacks is "".
type sourceDigests struct{ list, release string }

func digestSources(listed []journal.Seed, cc *config.CommonCrawl) (digests sourceDigests) {
	if len(listed) > 0 {
		hash := xxh3.New()
		for _, seed := range listed {
			fmt.Fprintln(hash, seed.URL, seed.Bare)
		}
		digests.list = fmt.Sprintf("list %x", hash.Sum64())
	}
	if cc != nil {
		digests.release = fmt.Sprintf("release %x", xxh3.HashString(fmt.Sprint(cc.Release, cc.Top, cc.Level, cc.By, cc.Suffixes, cc.MaxPerDomain)))
	}
	return digests
}

func (lp *loop) isUnread(digest string) bool {
	return digest != "" && !slices.Contains(lp.ledger.Totals().Sources, digest)
}

func (lp *loop) hasSeeds() bool {
	return !lp.isUnread(lp.digests.list) && !lp.isUnread(lp.digests.release)
}

// unreadSources returns the config's seeds, less the sources that the crawl has read
// before. So a resumed crawl downloads nothing, and "latest" stays the release it was.
func (lp *loop) unreadSources(ctx context.Context) (sources []journal.Seeds, err error) {
	list, release := lp.digests.list, lp.digests.release
	if lp.isUnread(list) {
		sources = append(sources, journal.Seeds{List: lp.Listed, Completes: list})
	}
	if !lp.isUnread(release) {
		return sources, nil
	}
	cc := *lp.Config.Seeds.CommonCrawl
	ranked := journal.Seeds{Completes: release}
	if pinned := lp.ledger.Totals().Release; pinned != "" && strings.EqualFold(cc.Release, "latest") {
		cc.Release = pinned
	}
	if ranked.List, ranked.Release, err = seeds.Ranked(ctx, lp.options.Downloads, cc); err != nil {
		return nil, fmt.Errorf("reading seeds: %w", err)
	}
	return append(sources, ranked), nil
}

// addSeeds records the seeds that are new. A source counts as read only after its
// last entry, so one that a kill cut short is read again.
func (lp *loop) addSeeds(sources []journal.Seeds) error {
	for _, source := range sources {
		for chunk := range slices.Chunk(source.List, seedsPerEntry) {
			chunk = slices.DeleteFunc(chunk, func(seed journal.Seed) bool { return lp.ledger.View.IsSeed(seed.URL) })
			if err := lp.ledger.Broadcast(&journal.Entry{Time: time.Now(), Seeds: &journal.Seeds{List: chunk, Release: source.Release}}); err != nil {
				return err
			}
			if err := lp.checkpoints.takeIfFull(); err != nil {
				return err
			}
		}
		if err := lp.ledger.Broadcast(&journal.Entry{Time: time.Now(), Seeds: &journal.Seeds{Completes: source.Completes}}); err != nil {
			return err
		}
	}
	return nil
}
