package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func backlinksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backlinks DIR TARGET",
		Short: "List the pages that link to a URL, host or domain",
		Long: "List the links that lead to a URL, host or domain from outside it, in a crawl folder or one\n" +
			"that graph build made. A registered domain, such as example.com, includes its subdomains.\n" +
			"The first call builds an index; later ones add only what is new.",
		Example: "  sidecrawl backlinks out example.com\n  sidecrawl backlinks out https://example.com/page -o csv\n  sidecrawl backlinks out --globallinks compact",
		Args:    cobra.RangeArgs(1, 2),
	}
	var (
		layout   backlinks.Layout
		flags    = command.Flags()
		format   = formatFlag(command)
		level    = levelFlag(command, "take TARGET as a page, host or domain (default: by its form)", "page", "host", "domain")
		limit    = rowLimitFlag(command, 0)
		filterOf = linkFlags(command, "all")
	)
	internal := flags.Bool("internal", false, "also list links from within the host or domain")
	flags.Var(&layout, "globallinks", "print GlobalLinks lines: links, compact or pages; without TARGET, all of them")
	command.MarkFlagsMutuallyExclusive("globallinks", "output")
	command.MarkFlagsMutuallyExclusive("globallinks", "limit")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		var target backlinks.Target
		if len(args) == 2 {
			target, err = backlinks.ParseTarget(args[1], *level)
		} else if layout == "" {
			err = errors.New("name a TARGET: a URL, a host or a domain")
		}
		filter, filterErr := filterOf()
		if err := errors.Join(err, filterErr); err != nil {
			return usageError{err}
		}
		filter.Internal = *internal
		index, err := backlinks.Open(command.Context(), folder.Dir(args[0]), command.ErrOrStderr())
		if err != nil {
			return err
		}
		defer index.Close()
		if layout != "" {
			return index.Export(command.Context(), command.OutOrStdout(), layout, target, filter)
		}

		out := listing.NewWriter[backlinks.Row](command.OutOrStdout(), *format)
		count := uint(0)
		for row, err := range index.Links(command.Context(), target, filter) {
			if err == nil {
				err = out.Write(row)
			}
			if err != nil {
				return err
			}
			count++
			if count == *limit {
				break
			}
		}
		if count == 0 && !filter.Internal && target.Level != release.Page {
			fmt.Fprintf(command.ErrOrStderr(), "No link leads to the %s %s from outside it; --internal adds those from within.\n", target.Level, target.Name)
		}
		return out.Close()
	}
	return command
}
