package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/plot"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/inspect/novelty"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func noveltyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "novelty DIR",
		Short: "Show which of a crawl's pages Common Crawl lacks",
		Long: "Look up a crawl's pages in Common Crawl's URL index, or in other sources, and count those that\n" +
			"are new. Only the parts of an index that they fall in are downloaded, and those are cached.\n\n" +
			"A source is latest, a crawl id such as CC-MAIN-2025-18, a graph release id (for its crawls),\n" +
			"a local copy of such an index, another crawl folder, or a CDX or CDXJ file.",
		Example: "  sidecrawl novelty out --out new\n  sidecrawl novelty out --against latest --against last-month --sample 1000",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := jsonFlag(command)
	servers := serversFlag(command)
	o := novelty.Options{Format: listing.CSV}
	command.Flags().StringArrayVar(&o.Against, "against", []string{"latest"}, "a source; may be repeated")
	command.Flags().Int64Var(&o.Sample, "sample", 0, "estimate the share from this many random pages")
	command.Flags().StringVar(&o.Out, "out", "", "a folder for the HTML report, the table by host, and the new pages as a seed file")
	command.Flags().VarP(&o.Format, "output", "o", "of the table by host: table, json, jsonl, csv or parquet")
	configPath := command.Flags().String("config", "", "download through this config's network.proxy and ca_file, and from its mirror")
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("sample") && o.Sample < 1 {
			return usageError{fmt.Errorf("--sample is a number of pages from 1, not %d", o.Sample)}
		}
		o.Servers = servers()
		if *configPath != "" {
			c, err := config.Load(*configPath)
			if err != nil {
				return err
			}
			if o.Servers.Client, err = download.NewThrough(c.Network, command.ErrOrStderr()); err != nil {
				return err
			}
			if o.Servers.Mirror == "" && c.Seeds.CommonCrawl != nil {
				o.Servers.Mirror = c.Seeds.CommonCrawl.Mirror
			}
		}
		result, err := novelty.Run(command.Context(), folder.Dir(args[0]), o)
		if errors.Is(err, urlindex.ErrNoSource) {
			return usageError{err}
		}
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, result, describeNovelty)
	}
	return command
}

func describeNovelty(out listing.Facts, r novelty.Result) {
	comma := humanize.Comma
	var sources []string
	for _, source := range r.Sources {
		sources = append(sources, source.Name)
	}
	out.Add("Against", "%s", strings.Join(sources, ", "))
	if s := r.Sample; s != nil {
		out.Add("Estimate", "%s of the %s pages are new, about %s; 95%% interval %s to %s", plot.Percent(s.Share), comma(s.Of),
			comma(int64(math.Round(s.Share*float64(s.Of)))), plot.Percent(s.Low), plot.Percent(s.High))
		out.Add("Sample", "%s random pages, counted below", comma(s.Size))
	}
	out.Add("New pages", "%s", r.Pages.Split)
	if r.Pages.Forbidden > 0 {
		out.Add("Of those", "%s forbidden to CCBot, %s not", comma(r.Pages.Forbidden), comma(r.Pages.Allowed))
	}
	out.Add("New hosts", "%s", r.Hosts)
	if r.Other.Total() > 0 {
		out.Add("New, not HTML", "%s", r.Other)
	}
	for _, hop := range r.ByHop {
		if hop.Total() > 0 {
			out.Add(fmt.Sprint("At hop ", hop.Hop), "%s", hop.Split)
		}
	}
	for _, way := range novelty.Ways() {
		if split := r.ByFound[way]; split.Total() > 0 {
			out.Add("By "+string(way), "%s", split)
		}
	}
	for _, note := range r.Notes {
		out.Add("Note", "%s", note)
	}
	for _, file := range r.Files {
		out.Add("Wrote", "%s", file)
	}
	if len(r.Files) == 0 {
		out.Add("More", "--out DIR writes a report, a table by host and a seed file")
	}
}
