package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

func hostEnrichCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "enrich",
		Short:   "List hosts in rank order, joined with their degrees and captures",
		Example: "  sidecrawl host enrich -n 1000 --degrees --cdx --db hosts.db",
		Args:    cobra.NoArgs,
	}
	flags := newHostFlags(command)
	index := newIndexFlags(command)
	limit := rowLimitFlag(command, 0)
	withDegrees := command.Flags().Bool("degrees", false, "add node ids and degrees, which reads every edge")
	withCDX := command.Flags().Bool("cdx", false, "add the captures in Common Crawl's index")
	database := command.Flags().String("db", "", "write the table \"hosts\" of this SQLite file instead of printing")
	command.MarkFlagsMutuallyExclusive("db", "output")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		flags.needs = release.Needs{Vertices: *withDegrees, Edges: *withDegrees}
		source, err := flags.open(ctx)
		if err == nil && (*withCDX || len(index.crawls) > 0) {
			err = index.apply(ctx, &source)
		}
		if err != nil {
			return err
		}
		source.Degrees = *withDegrees
		enrich := func(add func(hosts.Row) error) error { return source.Enrich(ctx, int(*limit), add) }
		if *database == "" {
			return printScan(command, *flags.format, 0, source.Unmeasured(), enrich)
		}
		rows, err := hosts.WriteSQLite(ctx, *database, enrich)
		if err == nil {
			fmt.Fprintf(command.ErrOrStderr(), "Wrote %s to the table hosts in %s\n", api.Count(rows, "row"), *database)
		}
		return err
	}
	return command
}
