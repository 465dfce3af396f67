package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func pagesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pages DIR",
		Short: "List every URL that was tried, and what came of it",
		Long: "pages prints a row for each URL, oldest first: its latest answer or, if it has had none, why not.\n" +
			"It works on a running crawl, and reads no WARC file.",
		Example: "  sidecrawl pages out --status 4xx,5xx,failed\n  sidecrawl pages out --unique --min-score 50 -o parquet > pages.parquet",
		Args:    cobra.ExactArgs(1),
	}
	filterOf := pageFilterFlags(command, "")
	format := formatFlag(command)
	limit := rowLimitFlag(command, 0)
	command.RunE = func(command *cobra.Command, args []string) error {
		filter, done, err := filterOf()
		if err != nil {
			return err
		}
		defer done()
		var omitted []string
		if *format == listing.Table {
			omitted = []string{"purpose", "detail", "digest", "warc_file", "warc_offset", "warc_length"}
		}
		listed := 0
		err = printScan(command, *format, *limit, omitted, func(add func(crawllog.Row) error) error {
			for row, err := range crawllog.Rows(command.Context(), folder.Dir(args[0]), crawllog.Options{Filter: filter, Progress: command.ErrOrStderr()}) {
				if err == nil {
					listed++
					err = add(row)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil && listed == 0 {
			fmt.Fprintln(command.ErrOrStderr(), nothingPassed(filter))
		}
		return err
	}
	return command
}

func nothingPassed(filter crawllog.Filter) string {
	if filter.MinScore > 0 {
		return "No page passes the filters. Only a crawl with a [focus] gives its pages a score."
	}
	return "No page passes the filters."
}

// pageFilterFlags adds the filters that pages and export share. Call the result once
// the command runs, and done when the filter has served.
func pageFilterFlags(command *cobra.Command, statusNote string) func() (filter crawllog.Filter, done func(), err error) {
	var filter crawllog.Filter
	var since, until moment
	flags := command.Flags()
	flags.Func("host", "only this `host`; repeat it for more", filter.AddHost)
	flags.Func("target", "only this domain, URL prefix, address or pattern: a `target` as for control block", filter.AddTarget)
	flags.Func("status", "only this `list` of statuses, such as 200,4xx,failed,kept-out"+statusNote, filter.AddStatuses)
	flags.Func("type", "only this `list` of media types, such as text/html,image/*,pdf", filter.AddTypes)
	flags.Func("hop", "only this `list` of hops, such as 1 or 0-2", filter.AddHops)
	flags.Var(&since, "since", "leave out pages fetched before this day, minute or second")
	flags.Var(&until, "until", "leave out pages fetched after this day, minute or second")
	flags.Int64Var(&filter.MinScore, "min-score", 0, "only pages with at least this topic score, from 0 to 100")
	flags.BoolVar(&filter.Unique, "unique", false, "leave out exact and near duplicates of earlier pages")
	others := flags.StringArray("new-against", nil, "only URLs that this `source` lacks, as for novelty; repeat it for more")
	servers := serversFlag(command)
	return func() (_ crawllog.Filter, done func(), err error) {
		filter.Since = since.start
		filter.Until = until.end
		switch {
		case !filter.Until.IsZero() && !filter.Until.After(filter.Since):
			return filter, nil, usageError{errors.New("--until is before --since")}
		case filter.MinScore < 0 || filter.MinScore > 100:
			return filter, nil, usageError{errors.New("--min-score must be from 0 to 100")}
		case len(*others) == 0:
			return filter, func() {}, nil
		}
		filter.NewAgainst, err = urlindex.Open(command.Context(), servers(), *others...)
		if errors.Is(err, urlindex.ErrNoSource) {
			err = usageError{err}
		}
		return filter, func() { _ = filter.NewAgainst.Close() }, err
	}
}
