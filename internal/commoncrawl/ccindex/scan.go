package ccindex

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// ListPath returns where on the data server a crawl's index files are listed.
func ListPath(crawl string) string { return "crawl-data/" + crawl + "/cc-index-table.paths.gz" }

// Files returns the index files of some crawls that hold pages, redirects and errors.
// The third subset, of robots.txt requests, is left out.
func Files(ctx context.Context, servers release.Servers, crawls []string) (files []string, err error) {
	for _, crawl := range crawls {
		list := servers.Data(ListPath(crawl))
		paths, err := servers.Paths(ctx, list)
		if err != nil {
			return nil, fmt.Errorf("listing the index of %s: %w", crawl, err)
		}
		before := len(files)
		for _, path := range paths {
			if strings.HasSuffix(path, ".parquet") && (strings.Contains(path, "/subset=warc/") || strings.Contains(path, "/subset=crawldiagnostics/")) {
				files = append(files, servers.Data(path))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s lists no Parquet file of the subsets warc and crawldiagnostics", list)
		}
	}
	return files, nil
}

// Scan is a pass over index files.
type Scan struct {
	Client  *download.Client
	Files   []string
	Hosts   []string // exact names; every host if nil
	Workers int      // files read at once
}

// Tallies reads one file. It calls use for each host of each row group, so one host
// may have many tallies, which are to be merged.
type Tallies func(use func(host string, t *Tally)) error

// Run says how much it will read, and then calls each, concurrently, for every file
// that may hold a wanted host.
func (s Scan) Run(ctx context.Context, each func(file string, read Tallies) error) error {
	wanted := newFilter(s.Hosts)
	needed, size, err := s.plan(ctx, wanted)
	if err != nil {
		return err
	}
	bar := progress.Bytes(s.Client.Progress, "index", size)
	defer bar.Close()
	return s.inParallel(ctx, needed, func(ctx context.Context, _ int, f *file) error {
		return each(f.location, func(use func(string, *Tally)) error { return f.tally(ctx, wanted, bar, use) })
	})
}

// plan returns the files that are worth reading, and the bytes to be read from them.
func (s Scan) plan(ctx context.Context, wanted filter) (needed []string, size int64, err error) {
	s.Client.Notify("Reading the footers of %s", english.Plural(len(s.Files), "index file", ""))
	bar := progress.Count(s.Client.Progress, "index footers", int64(len(s.Files)))
	needed = make([]string, len(s.Files))
	var toRead, total atomic.Int64
	err = s.inParallel(ctx, s.Files, func(_ context.Context, i int, f *file) error {
		for _, group := range f.groups(wanted) {
			needed[i] = f.location
			toRead.Add(f.cost(group))
		}
		total.Add(f.parquet.Size())
		bar.Add(1)
		return nil
	})
	bar.Close()
	if err != nil {
		return nil, 0, err
	}
	needed = slices.DeleteFunc(needed, func(location string) bool { return location == "" })
	s.Client.Notify("Reading the index: up to %s of its %s, in %s", humanize.Bytes(uint64(toRead.Load())), humanize.Bytes(uint64(total.Load())), english.Plural(len(needed), "file", ""))
	return needed, toRead.Load(), nil
}

func (s Scan) inParallel(ctx context.Context, locations []string, do func(context.Context, int, *file) error) error {
	var longestFooter atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(max(s.Workers, 1))
	for i, location := range locations {
		workers.Go(func() (err error) {
			defer func() { // parquet-go trusts the lengths that a file states
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%s cannot be decoded: %v", location, cause)
				}
			}()
			if err := ctx.Err(); err != nil {
				return err
			}
			f, err := open(ctx, s.Client, location, &longestFooter)
			if err != nil {
				return err
			}
			return do(ctx, i, f)
		})
	}
	return workers.Wait()
}
