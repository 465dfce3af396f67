package main

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/estimate"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [CONFIG] [URL...]",
		Short: "Validate a config and estimate the crawl's size and duration",
		Long:  "Validate a config and the files it names, and estimate the crawl. Without --probe, nothing is downloaded or requested.\n" + configHelp,
	}
	load, asJSON := configFlags(command), jsonFlag(command)
	probe := command.Flags().Bool("probe", false, "measure up to 20 seeds' sites first, with a few polite requests to each")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := load(args)
		if err != nil {
			return err
		}
		prepared, err := crawl.Prepare(c)
		if err != nil {
			return err
		}
		var sites []estimate.Site
		if *probe {
			if sites, err = prepared.Probe(command.Context(), crawl.Options{}); err != nil {
				return err
			}
		}
		return printSummary(command, *asJSON, prepared.Estimate(sites...), func(out listing.Facts, e crawl.Estimate) {
			out.Add("Config", "valid")
			out.Add("User-Agent", "%s", e.UserAgent)
			out.Add("Seeds", "%s", humanize.Comma(e.Seeds))
			out.Add("Pages", "roughly %s, in %s of WARC and %s of disk in all", humanize.Comma(e.Pages), humanize.Bytes(uint64(e.Bytes)), humanize.Bytes(uint64(e.Disk)))
			out.Add("Duration", "%s to %s, set by %s", api.Span(float64(e.Shortest)), api.Span(float64(e.Longest)), e.LimitedBy)
			out.Add("Assuming", "%s", e.Assumptions)
		})
	}
	return command
}
