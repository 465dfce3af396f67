package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
)

func hostCommand() *cobra.Command {
	group := &cobra.Command{Use: "host", Short: "Explore the hosts of a release or of a crawl"}
	group.AddCommand(hostTopCommand(), hostGetCommand(), hostVerticesCommand(), hostDegreesCommand(), hostCDXCommand(), hostEnrichCommand(), hostDatasetCommand())
	return group
}

// hostFlags are what every host command takes.
type hostFlags struct {
	graph   string
	level   *release.Level
	servers func() release.Servers
	format  *listing.Format
	needs   release.Needs // besides the ranks
}

func newHostFlags(command *cobra.Command) *hostFlags {
	f := &hostFlags{level: new(release.Level), servers: serversFlag(command), format: formatFlag(command)}
	command.Flags().StringVar(&f.graph, "graph", "latest", "a release id, a crawl folder, a local copy, a file prefix or a URL")
	if command.Name() != "cdx" {
		f.level = levelFlag(command, "host or domain (default: what a file prefix names, or else host)", "host", "domain")
	}
	return f
}

func (f *hostFlags) open(ctx context.Context) (hosts.Source, error) {
	servers := f.servers()
	servers.Needs = f.needs
	servers.Needs.Level = *f.level
	r, err := graphfile.OpenRelease(ctx, servers, f.graph)
	if err != nil {
		return hosts.Source{}, err
	}
	level := cmp.Or(*f.level, r.Level, release.Host)
	if level == release.Page {
		return hosts.Source{}, usageError{fmt.Errorf("%s is a graph of pages; give --level host or domain", f.graph)}
	}
	return hosts.Source{Release: r, Level: level}, nil
}

// indexFlags are what the commands that read the columnar index take.
type indexFlags struct {
	crawls  []string
	workers int
}

func newIndexFlags(command *cobra.Command) *indexFlags {
	f := &indexFlags{}
	command.Flags().StringSliceVarP(&f.crawls, "crawl", "c", nil, "the crawls whose index is read, such as CC-MAIN-2026-17, or latest (default: those of the release)")
	command.Flags().IntVar(&f.workers, "cdx-workers", 4, "index files read at once, 1 to 64")
	return f
}

var errNoCrawls = errors.New("the graph is not a listed release, so say whose captures to count: --crawl latest, or an id such as CC-MAIN-2026-17")

// apply sets the crawls and workers of s.
func (f *indexFlags) apply(ctx context.Context, s *hosts.Source) (err error) {
	s.Workers = f.workers
	if f.workers < 1 || f.workers > 64 {
		return usageError{fmt.Errorf("--cdx-workers is from 1 to 64, not %d", f.workers)}
	}
	if len(f.crawls) == 0 {
		s.Crawls, err = s.Release.Crawls(ctx)
		if err == nil && len(s.Crawls) == 0 {
			err = usageError{errNoCrawls}
		}
		return err
	}
	for _, typed := range f.crawls {
		crawl, err := release.ParseCrawl(typed)
		if strings.EqualFold(typed, "latest") {
			crawl, err = s.Release.Servers().LatestCrawl(ctx, ccindex.ListPath)
		} else if err != nil {
			err = usageError{err}
		}
		if err != nil {
			return err
		}
		s.Crawls = append(s.Crawls, crawl)
	}
	slices.Sort(s.Crawls)
	s.Crawls = slices.Compact(s.Crawls)
	return nil
}

func rowLimitFlag(command *cobra.Command, byDefault uint) *uint {
	return command.Flags().UintP("limit", "n", byDefault, "print at most this many rows; 0 is all")
}

// printScan prints the rows that scan adds. A listing that fails is left unclosed, so
// that JSON or Parquet cannot pass for whole.
func printScan[Row any](command *cobra.Command, format listing.Format, limit uint, omitted []string, scan func(add func(Row) error) error) error {
	out := listing.NewWriter[Row](command.OutOrStdout(), format, omitted...)
	if err := release.UnlessStopped(scan(hosts.Limit(int(limit), out.Write))); err != nil {
		return err
	}
	return out.Close()
}

// typedHosts reads host names, or the URLs that people paste for them.
func typedHosts(typed []string) (names []string, err error) {
	for _, text := range typed {
		name, err := release.ParseName(text)
		if err != nil {
			seed, urlErr := seeds.Parse(text)
			if urlErr != nil {
				return nil, usageError{err}
			}
			name = seed.URL.Host()
		}
		names = append(names, name)
	}
	return names, nil
}

// nodesCommand returns a command that lists what scan gives of every node.
func nodesCommand[Row any](use, short string, needs release.Needs, scan func(context.Context, *release.Release, release.Level, func(Row) error) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	flags := newHostFlags(command)
	flags.needs = needs
	limit := rowLimitFlag(command, 0)
	command.RunE = func(command *cobra.Command, _ []string) error {
		source, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		return printScan(command, *flags.format, *limit, nil, func(add func(Row) error) error {
			return scan(command.Context(), source.Release, source.Level, add)
		})
	}
	return command
}
