package hosts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/sidecrawl/sidecrawl/internal/release"
	"github.com/sidecrawl/sidecrawl/internal/sortedfile"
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
	if l.exists() {
		return l, nil
	}
	if err := os.MkdirAll(client.CacheDir, 0o777); err != nil {
		return l, fmt.Errorf("making the download cache (set SIDECRAWL_CACHE to move it): %w", err)
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return l, err
	}
	defer lock.Close()
	if l.exists() { // whoever held the lock has made it
		return l, nil
	}
	if err := os.RemoveAll(dir); err != nil { // the copy of an earlier version
		return l, err
	}
	sorter := newSorter(client)
	defer sorter.Close()
	if err := s.RankFacts(ctx, sorter.Add); err != nil {
		return l, err
	}
	return l, sorter.Save(ctx, l.path)
}

func (l Lookup) exists() bool {
	_, err := os.Stat(l.path)
	return err == nil
}

// Find returns the nodes that may be meant by a name, the likeliest first. For a host
// they are itself and its twin with or without "www.", which older releases dropped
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
		err := sortedfile.Merge([]string{l.path}, key, func(fact []byte) error {
			found = append(found, readRank(reversed, fact[len(key):]))
			return release.ErrStop
		})
		if err := unlessStopped(err); err != nil {
			return nil, err
		}
	}
	return found, nil
}
