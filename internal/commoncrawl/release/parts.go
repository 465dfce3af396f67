package release

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// longScan is the size from which local files take long enough to be announced.
const longScan = 32 << 20

// Parts returns, in order, the files that hold a level's "vertices" or "edges": those
// in its .paths.gz, or else the single .txt.gz.
func (r *Release) Parts(ctx context.Context, level Level, kind string) ([]string, error) {
	single, _, err := r.Find(ctx, level, "-"+kind+".txt.gz")
	if !errors.Is(err, fs.ErrNotExist) {
		return []string{single}, err
	}
	location, _, listErr := r.Find(ctx, level, "-"+kind+".paths.gz")
	if errors.Is(listErr, fs.ErrNotExist) {
		return nil, err
	}
	if listErr != nil {
		return nil, listErr
	}
	// A path is relative to the server's root, but always ends in kind/name beside its
	// list, which is how a mirror or a partial copy has it too.
	beside := location[:strings.LastIndexByte(location, '/')+1]
	parts, err := r.servers.Paths(ctx, location)
	for i, listed := range parts {
		dir, name := path.Split(listed)
		parts[i] = beside + path.Join(path.Base(dir), name)
	}
	return parts, err
}

// Paths returns the lines of a .paths.gz list.
func (s Servers) Paths(ctx context.Context, location string) (paths []string, err error) {
	list, err := s.Client.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	err = s.scan(list, location, func(line []byte) error {
		paths = append(paths, string(line))
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("%s lists no file", location)
	}
	return paths, err
}

// scanParts scans each part in turn.
func (r *Release) scanParts(ctx context.Context, level Level, kind string, use func(line []byte) error) error {
	parts, err := r.Parts(ctx, level, kind)
	if err != nil {
		return err
	}
	open, bar, err := r.begin(ctx, level, kind, parts)
	if err != nil {
		return err
	}
	defer bar.Close()
	for _, part := range parts {
		file, err := open(ctx, part)
		if err == nil {
			err = r.servers.scan(file, part, use)
		}
		if err != nil {
			return UnlessStopped(err)
		}
	}
	return nil
}

type opener func(ctx context.Context, location string) (io.ReadCloser, error)

// begin announces a scan, and returns how to open its files, which count towards the bar.
// They enter the cache, so that a scan that is cut short need not download them again,
// unless they would crowd the disk.
func (r *Release) begin(ctx context.Context, level Level, kind string, parts []string) (opener, *progress.Bar, error) {
	total, err := r.announce(ctx, level, kind, parts)
	if err != nil {
		return nil, nil, err
	}
	bar := progress.Bytes(r.servers.Client.Progress, string(level)+" "+kind, total)
	client := r.servers.Client.WithBar(bar)
	missing := total
	for _, part := range parts {
		missing -= client.Cached(part)
	}
	if download.IsURL(parts[0]) && !client.HasRoom(missing) {
		client.Notify("%s has too little room to keep them, so a second run will download them again; SIDECRAWL_CACHE moves it", client.CacheDir)
		return client.Stream, bar, nil
	}
	return client.Open, bar, nil
}

// announce says how much a scan may read, and returns that, or -1 if it is unknown.
// It also finds a missing part now, and not hours into the scan.
func (r *Release) announce(ctx context.Context, level Level, kind string, parts []string) (total int64, err error) {
	for _, part := range parts {
		size, err := r.Size(ctx, part)
		if err != nil || size < 0 {
			return -1, err
		}
		total += size
	}
	if total >= longScan || slices.ContainsFunc(parts, download.IsURL) {
		r.servers.Client.Notify("Reading %s %s: up to %s in %s", level, kind, humanize.Bytes(uint64(total)), english.Plural(len(parts), "file", ""))
	}
	return total, nil
}
