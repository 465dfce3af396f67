package crawl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const seedsPerEntry = 5000

// A release's digest is of its query and then, if there are any, of the scope's exclusions.
const (
	releaseDigest    = "release "
	exclusionsDigest = " less "
)

// sourceDigests names a config's sources of seeds. One that it lacks is "".
type sourceDigests struct{ list, release string }

func digestSources(listed []journal.Seed, c *config.Config) (digests sourceDigests) {
	if len(listed) > 0 {
		hash := xxh3.New()
		for _, seed := range listed {
			fmt.Fprintln(hash, seed.URL, seed.Bare)
		}
		digests.list = fmt.Sprintf("list %x", hash.Sum64())
	}
	cc := c.Seeds.CommonCrawl
	if cc == nil {
		return digests
	}
	query := fmt.Sprint(cc.Release, cc.Top, cc.Level, cc.By, cc.Suffixes, cc.MaxPerDomain)
	if cc.Skip > 0 {
		query += fmt.Sprint(" from ", cc.Skip)
	}
	digests.release = fmt.Sprintf("%s%x", releaseDigest, xxh3.HashString(query))
	if len(c.Scope.Exclude)+len(c.Scope.Block) > 0 {
		digests.release += fmt.Sprintf("%s%x", exclusionsDigest, xxh3.HashString(fmt.Sprint(c.Scope.Exclude, c.Scope.Block)))
	}
	return digests
}

func (lp *loop) isUnread(digest string) bool {
	return digest != "" && !slices.Contains(lp.ledger.Totals().Sources, digest)
}

// staleSources returns the digests of the sources that the crawl has read and the config does not name.
func (lp *loop) staleSources() []string {
	isNamed := func(digest string) bool { return digest == lp.digests.list || digest == lp.digests.release }
	return slices.DeleteFunc(slices.Clone(lp.ledger.Totals().Sources), isNamed)
}

// hasSeeds reports whether the crawl's seeds are the config's.
func (lp *loop) hasSeeds() bool {
	return !lp.isUnread(lp.digests.list) && !lp.isUnread(lp.digests.release) && len(lp.staleSources()) == 0
}

// unreadSources returns the entries, of any length, that make the crawl's seeds the config's
// and those added by command. There are none if the config's sources are those last read,
// so a resumed crawl downloads nothing.
func (lp *loop) unreadSources(ctx context.Context) ([]journal.Seeds, error) {
	if lp.hasSeeds() {
		return nil, nil
	}
	present := slices.Collect(lp.ledger.View.Seeds())
	sources := []journal.Seeds{
		{Drops: lp.staleSources()},
		{List: slices.Collect(lp.ledger.View.AddedSeeds())},
		{List: lp.Listed, Completes: lp.digests.list},
	}
	if lp.digests.release != "" {
		ranked, err := lp.rankedSource(ctx, lp.missing(present, sources))
		if err != nil {
			return nil, err
		}
		sources = append(sources, ranked)
	}
	if removed := lp.missing(present, sources); len(removed) > 0 {
		sources[0].Restarts = true
		lp.notify("Taking out %s that the config does not name, such as %s. What was reached only that way stays stored, and gets no further request.",
			api.Count(int64(len(removed)), "seed"), removed[0].URL)
	}
	return sources, nil
}

// missing returns the seeds that are in none of the sources.
func (lp *loop) missing(all []journal.Seed, sources []journal.Seeds) []journal.Seed {
	if len(all) == 0 {
		return nil
	}
	named := map[uint64]bool{}
	for _, source := range sources {
		for _, seed := range source.List {
			named[lp.ledger.View.Key(seed.URL)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(seed journal.Seed) bool { return named[lp.ledger.View.Key(seed.URL)] })
}

// rankedSource returns the seeds from the release, where "latest" stays the release it was.
// unlisted is the crawl's seeds that only the release can account for.
func (lp *loop) rankedSource(ctx context.Context, unlisted []journal.Seed) (journal.Seeds, error) {
	t := lp.ledger.Totals()
	known := journal.Seeds{Completes: lp.digests.release}
	known.List = slices.DeleteFunc(slices.Clone(unlisted), func(seed journal.Seed) bool { return seed.Rank == 0 })
	hasOtherRelease := slices.ContainsFunc(lp.staleSources(), func(digest string) bool { return strings.HasPrefix(digest, releaseDigest) })
	if !lp.isUnread(lp.digests.release) && !hasOtherRelease && len(known.List) == len(unlisted) {
		return known, nil
	}

	cc := *lp.Config.Seeds.CommonCrawl
	if t.Release != "" && strings.EqualFold(cc.Release, "latest") {
		cc.Release = t.Release
	}
	list, pinned, err := seeds.Ranked(ctx, lp.options.Downloads, cc, lp.Config.Scope)
	if err == nil {
		return journal.Seeds{List: list, Release: pinned, Completes: lp.digests.release}, nil
	}
	// Blocking a host must not have to wait for Common Crawl.
	query, _, _ := strings.Cut(lp.digests.release, exclusionsDigest)
	wasRead := slices.ContainsFunc(t.Sources, func(digest string) bool { return strings.HasPrefix(digest, query) })
	if !wasRead || ctx.Err() != nil {
		return known, fmt.Errorf("reading seeds: %w", err)
	}
	lp.notify("The ranked seeds stay as they were, since the release could not be read again: %v", err)
	return known, nil
}

// addSeeds records the seeds that are new. A source counts as read only after its
// last entry, so one that a kill cut short is read again.
func (lp *loop) addSeeds(sources []journal.Seeds) error {
	if len(sources) == 0 {
		return nil
	}
	recorded := map[uint64]bool{}
	if !sources[0].Restarts {
		for seed := range lp.ledger.View.Seeds() {
			recorded[lp.ledger.View.Key(seed.URL)] = true
		}
	}
	isRepeat := func(seed journal.Seed) bool {
		key := lp.ledger.View.Key(seed.URL)
		wasRecorded := recorded[key]
		recorded[key] = true
		return wasRecorded
	}
	for _, source := range sources {
		for chunk := range slices.Chunk(slices.DeleteFunc(source.List, isRepeat), seedsPerEntry) {
			if err := lp.recordSeeds(journal.Seeds{List: chunk, Release: source.Release}); err != nil {
				return err
			}
		}
		source.List = nil
		if source.Completes == "" && len(source.Drops) == 0 && !source.Restarts {
			continue
		}
		if err := lp.recordSeeds(source); err != nil {
			return err
		}
	}
	return nil
}

func (lp *loop) recordSeeds(entry journal.Seeds) error {
	if err := lp.ledger.Broadcast(&journal.Entry{Time: time.Now(), Seeds: &entry}); err != nil {
		return err
	}
	return lp.checkpoints.takeIfFull()
}
