package hosts

import (
	"context"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Lookup finds ranks by name, in a copy of the rank table that is sorted by name.
type Lookup struct {
	level release.Level
	path  string
}

// OpenLookup makes the sorted copy, in the cache, unless it is there.
func (s Source) OpenLookup(ctx context.Context) (Lookup, error) {
	location, version, err := s.Release.RanksVersion(ctx, s.Level)
	if err != nil {
		return Lookup{}, err
	}
	client := s.Release.Servers().Client
	dir := client.CachePath(location) + ".by-name"
	l := Lookup{s.Level, filepath.Join(dir, "1-"+version)} // 1 is the format of facts
	return l, client.Derive(ctx, l.path, dir, func() error {
		sorter := newSorter(client)
		defer sorter.Close()
		if err := s.RankFacts(ctx, sorter.Add); err != nil {
			return err
		}
		return sorter.Save(ctx, l.path)
	})
}

// Find returns the nodes that may be meant by a name, the likeliest first. For a host
// they are itself and its variant with or without "www.", which older releases dropped
// and newer ones rank apart. For a domain it is the name, or else the domain it is under.
func (l Lookup) Find(name string) (found []release.Rank, err error) {
	other := release.WithoutWWW(name)
	switch {
	case l.level == release.Domain:
		other = release.DomainOf(name)
	case other == name:
		other = "www." + name
	}
	for _, candidate := range []string{name, other} {
		if l.level == release.Domain && len(found) > 0 {
			break
		}
		reversed := release.Reverse(candidate)
		key := startFact(nil, reversed, rankFact)
		err := sstable.Scan([]string{l.path}, key, func(fact []byte) error {
			found = append(found, readRank(reversed, fact[len(key):]))
			return release.ErrStop
		})
		if err := release.UnlessStopped(err); err != nil {
			return nil, err
		}
	}
	return found, nil
}
