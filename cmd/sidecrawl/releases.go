package main

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

type releaseRow struct {
	ID               string `json:"id" parquet:"id"`
	HostNodes        int64  `json:"host_nodes" parquet:"host_nodes"`
	HostArcs         int64  `json:"host_arcs" parquet:"host_arcs"`
	DomainNodes      int64  `json:"domain_nodes" parquet:"domain_nodes"`
	DomainArcs       int64  `json:"domain_arcs" parquet:"domain_arcs"`
	HostRanksBytes   *int64 `json:"host_ranks_bytes,omitempty" parquet:"host_ranks_bytes"`
	DomainRanksBytes *int64 `json:"domain_ranks_bytes,omitempty" parquet:"domain_ranks_bytes"`
	Crawls           string `json:"crawls" parquet:"crawls"`
}

func releasesCommand() *cobra.Command {
	command := &cobra.Command{Use: "releases", Short: "List Common Crawl's web graph releases, newest first, with their sizes", Args: cobra.NoArgs}
	format := formatFlag(command)
	servers := serversFlag(command)
	limit := rowLimitFlag(command, 0)
	withBytes := command.Flags().Bool("bytes", false, "also ask the server for the size of each rank table")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, servers := command.Context(), servers()
		listed, err := servers.List(ctx)
		if err != nil {
			return err
		}
		var omitted []string
		if !*withBytes {
			omitted = []string{"host_ranks_bytes", "domain_ranks_bytes"}
		}
		return printScan(command, *format, *limit, omitted, func(add func(releaseRow) error) error {
			for _, l := range listed {
				host := l.Stats[release.Host]
				domain := l.Stats[release.Domain]
				row := releaseRow{l.ID, host.Nodes, host.Arcs, domain.Nodes, domain.Arcs, nil, nil, strings.Join(slices.Sorted(slices.Values(l.Crawls)), ",")}
				if *withBytes {
					if err := row.addBytes(ctx, servers.ByID(l.ID)); err != nil {
						return err
					}
				}
				if err := add(row); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return command
}

func (row *releaseRow) addBytes(ctx context.Context, r *release.Release) error {
	for level, cell := range map[release.Level]**int64{release.Host: &row.HostRanksBytes, release.Domain: &row.DomainRanksBytes} {
		_, size, err := r.Find(ctx, level, "-ranks.txt.gz")
		if err == nil && size >= 0 {
			*cell = &size
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) { // a release may be listed before it is whole
			return err
		}
	}
	return nil
}
