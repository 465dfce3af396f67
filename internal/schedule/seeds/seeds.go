package seeds

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Listed returns the seeds that a config gives by hand: its URLs, then its file's.
func Listed(c config.Seeds) ([]journal.Seed, error) {
	var all []journal.Seed
	for _, typed := range c.URLs {
		seed, err := Parse(typed)
		if err != nil {
			return nil, &config.Error{Err: fmt.Errorf("seeds.urls: %w", err)}
		}
		all = append(all, seed)
	}
	if c.File != "" {
		listed, err := readFile(c.File)
		if err != nil {
			return nil, &config.Error{Err: err}
		}
		all = append(all, listed...)
	}
	return Distinct(all), nil
}

func readFile(path string) ([]journal.Seed, error) {
	listed, err := textfile.ReadList(path, parseListed)
	listed = slices.DeleteFunc(listed, func(seed journal.Seed) bool { return seed.URL == "" })
	switch {
	case err != nil:
		return nil, err
	case len(listed) == 0:
		return nil, fmt.Errorf("%s holds no seeds", path)
	case areReversed(listed):
		return nil, fmt.Errorf("%s holds reversed names such as com.example.www; to start from a rank table, name it in seeds.commoncrawl.release", path)
	}
	return listed, nil
}

// parseListed is [Parse], but gives no URL for a name in broken punycode. Releases rank
// a few, so a list made from one holds them, and no browser can ask for them.
func parseListed(typed string) (journal.Seed, error) {
	seed, err := Parse(typed)
	isPunycode := strings.Contains(typed, "xn--") && strings.Trim(typed, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
	if err != nil && isPunycode {
		return journal.Seed{}, nil
	}
	return seed, err
}

// Ranked returns the best hosts of a release that a scope does not keep out, and a spec that
// names that same release for good. The scope's blocklist must have been read into Block.
func Ranked(ctx context.Context, client *download.Client, c config.CommonCrawl, limits config.Scope) (all []journal.Seed, pinned string, err error) {
	rules, err := scope.New(config.Scope{Within: "anywhere", Exclude: limits.Exclude, Block: limits.Block})
	if err != nil {
		return nil, "", &config.Error{Err: err}
	}
	r, err := release.Servers{Client: client, Mirror: c.Mirror, Needs: release.Needs{Level: release.Level(c.Level)}}.Open(ctx, c.Release)
	if err != nil {
		return nil, "", err
	}
	query := release.Query{Level: release.Level(c.Level), N: c.Skip + c.Top, ByPageRank: c.By == "pagerank", Suffixes: c.Suffixes, MaxPerDomain: c.MaxPerDomain}
	query.Accepts = func(reversed string) bool {
		u, err := homeOf(reversed)
		return err == nil && rules.Check(u, scope.Seed, netip.Addr{}).Rule == ""
	}
	if r.Level == release.Domain { // the files say so, and "host" may be only the default
		query.Level = r.Level
	}
	rows, err := r.Top(ctx, query)
	if err != nil {
		return nil, "", err
	}
	if len(rows) == 0 && len(c.Suffixes) > 0 {
		return nil, "", &config.Error{Err: fmt.Errorf("seeds.commoncrawl.suffixes: no name in %s ends in %s and is within the scope", r.Spec, strings.Join(c.Suffixes, " or "))}
	}
	if c.Skip > 0 && len(rows) <= c.Skip {
		return nil, "", &config.Error{Err: fmt.Errorf("seeds.commoncrawl.skip: it passes over all %d names that %s gives", len(rows), r.Spec)}
	}
	for _, row := range rows[c.Skip:] {
		u, _ := homeOf(row.Name) // it was accepted
		seed := journal.Seed{URL: u, Bare: true, Rank: row.HarmonicPos, PageRank: row.PageRank}
		if query.ByPageRank {
			seed.Rank = row.PageRankPos
		}
		all = append(all, seed)
	}
	return all, r.Spec, nil
}

// homeOf fails for the few names in a release, such as broken punycode, that no browser can ask for.
func homeOf(reversed string) (parser.URL, error) {
	return parser.ParseURL("https://" + release.Reverse(reversed) + "/")
}

// All returns every seed of a config.
func All(ctx context.Context, client *download.Client, c config.Seeds, limits config.Scope) ([]journal.Seed, error) {
	all, err := Listed(c)
	if err != nil || c.CommonCrawl == nil {
		return all, err
	}
	if err := scope.ReadBlocklist(&limits); err != nil {
		return nil, &config.Error{Err: err}
	}
	ranked, _, err := Ranked(ctx, client, *c.CommonCrawl, limits)
	return Distinct(append(all, ranked...)), err
}

// Distinct drops, in place, the seeds whose URL came earlier.
func Distinct(all []journal.Seed) []journal.Seed {
	seen := make(map[parser.URL]bool, len(all))
	kept := all[:0]
	for _, seed := range all {
		if !seen[seed.URL] {
			seen[seed.URL], kept = true, append(kept, seed)
		}
	}
	return kept
}
