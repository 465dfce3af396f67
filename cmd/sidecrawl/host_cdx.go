package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
)

func hostCDXCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "cdx",
		Short:   "Sum up each host's captures in Common Crawl's columnar index",
		Example: "  sidecrawl host cdx --filter www.example.com --crawl latest",
		Args:    cobra.NoArgs,
	}
	flags := newHostFlags(command)
	index := newIndexFlags(command)
	limit := rowLimitFlag(command, 0)
	filter := command.Flags().StringSlice("filter", nil, "only these exact hosts, which spares reading most of the index")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		if command.Flags().Changed("filter") && len(*filter) == 0 { // an unset shell variable must not start a full scan
			return usageError{errors.New("--filter is empty")}
		}
		names, err := typedHosts(*filter)
		if err != nil {
			return err
		}
		source := hosts.Source{Release: flags.servers().ByID("")} // with --crawl, only the servers matter
		if len(index.crawls) == 0 || command.Flags().Changed("graph") {
			source, err = flags.open(ctx)
		}
		if err == nil {
			err = index.apply(ctx, &source)
		}
		if err != nil {
			return err
		}
		scan, err := source.Scan(ctx)
		if err != nil {
			return err
		}
		scan.Hosts = names
		return printScan(command, *flags.format, *limit, nil, func(add func(hosts.Captured) error) error { return hosts.Captures(ctx, scan, add) })
	}
	return command
}
