package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// newestTried is how many entries of a list are looked at. Common Crawl lists a release
// or a crawl while it is still uploading it, but not several.
const newestTried = 3

// Needs says which files of a release a command reads. The zero value is the host ranks.
type Needs struct {
	Level           Level
	Vertices, Edges bool
}

// latest returns the newest release that has all that is needed. If none has, it is the
// newest, whose missing file the command will name.
func (s Servers) latest(ctx context.Context) (*Release, error) {
	listed, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	newest := s.ByID(listed[0].ID)
	if len(listed) == 1 {
		return newest, nil
	}
	for i, entry := range listed[:min(len(listed), newestTried)] {
		r := s.ByID(entry.ID)
		err := r.check(ctx, s.Needs)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && i > 0 {
			s.Client.Notify("%s is listed but not yet complete; using %s", newest.ID, r.ID)
		}
		return r, err
	}
	return newest, nil
}

// check returns [fs.ErrNotExist] if a needed file, or a listed part of one, is missing.
func (r *Release) check(ctx context.Context, needs Needs) error {
	level := cmp.Or(needs.Level, Host)
	_, _, err := r.Find(ctx, level, ranksSuffix)
	if err == nil && needs.Vertices {
		err = r.checkParts(ctx, level, "vertices")
	}
	if err != nil || !needs.Edges {
		return err
	}
	if _, err := r.BVGraph(ctx, level); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return r.checkParts(ctx, level, "edges")
}

func (r *Release) checkParts(ctx context.Context, level Level, kind string) error {
	parts, err := r.Parts(ctx, level, kind)
	if err != nil {
		return err
	}
	for _, part := range slices.Backward(parts) { // the last are uploaded last
		if _, err := r.Size(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// LatestCrawl returns the newest crawl that has the file whose path on the data server pathOf gives.
func (s Servers) LatestCrawl(ctx context.Context, pathOf func(crawl string) string) (string, error) {
	crawls, err := s.listCrawls(ctx)
	if err != nil {
		return "", err
	}
	for i, crawl := range crawls[:min(len(crawls), newestTried)] {
		_, err := s.Client.Size(ctx, s.Data(pathOf(crawl)))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && i > 0 {
			s.Client.Notify("%s is listed but has no index yet; using %s", crawls[0], crawl)
		}
		return crawl, err
	}
	return crawls[0], nil
}

// listCrawls returns the ids of crawls, newest first. A mirror of graphs alone may have no
// list of them, and then its releases name them.
func (s Servers) listCrawls(ctx context.Context) (ids []string, err error) {
	type crawl struct {
		ID string `json:"id"`
	}
	crawls, err := readList(ctx, s, "collinfo.json", "crawl", func(c crawl) string { return c.ID })
	for _, c := range crawls {
		ids = append(ids, c.ID)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return ids, err
	}
	releases, releasesErr := s.List(ctx)
	if releasesErr != nil {
		return nil, err
	}
	if len(releases[0].Crawls) == 0 {
		return nil, fmt.Errorf("release %s lists no crawl", releases[0].ID)
	}
	ids = slices.Sorted(slices.Values(releases[0].Crawls))
	slices.Reverse(ids)
	return ids, nil
}
