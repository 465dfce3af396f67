package main

import (
	"context"
	"errors"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/links/ingest"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func graphBuildCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "build --out DIR INPUT...",
		Short: "Build a graph from WARC files, WAT files or crawl folders",
		Long: "Build a folder that the graph commands and backlinks read as they do a crawl's. An INPUT is a\n" +
			"WARC or WAT file or its URL, a crawl folder, a folder of these, a Common Crawl archive's id or\n" +
			"a .paths.gz list. Run it again to resume, or to add inputs: nothing is read twice.",
		Example: "  sidecrawl graph build --out links *.warc.gz\n" +
			"  sidecrawl graph build --out links CC-MAIN-2025-13 --segments 0-9 --files 20\n" +
			"  sidecrawl graph build --out merged worker1 worker2",
		Args: cobra.MinimumNArgs(1),
	}
	var (
		options ingest.Options
		flags   = command.Flags()
		out     = flags.String("out", "", "the folder to build, or to add to")
		workers = flags.Uint8("workers", 0, "how many inputs to read at once (default: one a processor, up to 8)")
		asJSON  = jsonFlag(command)
		servers = serversFlag(command)
	)
	flags.Var(&options.Selection.Segments, "segments", "an archive's segments by position, such as 0-9 (default: all)")
	flags.UintVar(&options.Selection.Files, "files", 0, "take only this many of an archive's files, spread over the segments")
	flags.Var(&options.Selection.Kind, "kind", "an archive's wat (the default), warc, non200responses or robotstxt files")
	flags.BoolVar(&options.NoGraphs, "no-graphs", false, "store the links, but do not write the files in DIR/graph yet")

	command.RunE = func(command *cobra.Command, args []string) error {
		if *out == "" {
			return usageError{errors.New("name the folder to build with --out")}
		}
		if flags.Changed("files") && options.Selection.Files == 0 {
			return usageError{errors.New("--files must be at least 1; leave it out to take every file")}
		}
		options.Servers = servers()
		options.Workers = int(*workers)
		options.Log = command.ErrOrStderr()
		result, err := ingest.Build(command.Context(), folder.Dir(*out), args, options)
		switch {
		case errors.Is(err, ingest.ErrNoArchive):
			return usageError{err}
		case errors.Is(err, context.Canceled):
			return errors.New("interrupted; run the same command to go on")
		case err != nil:
			return err
		}
		return printSummary(command, *asJSON, result, describeBuild)
	}
	return command
}

func describeBuild(out listing.Facts, r ingest.Result) {
	out.Add("Inputs", "%d, of which %d had been read before", r.Inputs, r.Skipped)
	out.Add("Visits", "%s, with %s", humanize.Comma(r.Visits), api.Count(r.Links, "link"))
	out.Add("Damaged records", "%s", humanize.Comma(r.Damaged))
	if r.Unresolved > 0 {
		out.Add("Revisits", "%d without links, because no input holds the payload", r.Unresolved)
	}
}
