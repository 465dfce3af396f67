package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// maxTop bounds the rows that are held in memory, at about 2 GB.
const maxTop = 10_000_000

func hostTopCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "top",
		Short:   "List the best hosts or domains, by harmonic centrality or PageRank",
		Example: "  sidecrawl host top -n 100 --suffix edu,ac.uk\n  sidecrawl host top --level domain --by pagerank --graph out",
		Args:    cobra.NoArgs,
	}
	flags := newHostFlags(command)
	limit := rowLimitFlag(command, 20)
	by := command.Flags().String("by", "harmonic", "harmonic or pagerank")
	suffixes := command.Flags().StringSlice("suffix", nil, "only names that end in these whole labels, such as edu,ac.uk")
	tlds := command.Flags().StringSlice("tld", nil, "the same as --suffix")
	perDomain := command.Flags().Uint("max-per-domain", 0, "at most this many hosts of one registered domain; 0 is no limit")
	command.RunE = func(command *cobra.Command, _ []string) error {
		query := release.Query{N: int(*limit), ByPageRank: strings.EqualFold(*by, "pagerank"), Suffixes: append(*suffixes, *tlds...), MaxPerDomain: int(*perDomain)}
		if !query.ByPageRank && !strings.EqualFold(*by, "harmonic") {
			return usageError{fmt.Errorf("--by is harmonic or pagerank, not %q", *by)}
		}
		if query.N <= 0 || query.N > maxTop {
			return usageError{fmt.Errorf("-n is from 1 to %d here; host enrich streams the whole table", maxTop)}
		}
		if err := query.Check(); err != nil {
			return usageError{err}
		}
		source, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		query.Level = source.Level
		ranks, err := source.Release.Top(command.Context(), query)
		if err != nil {
			return err
		}
		return printScan(command, *flags.format, 0, source.Unmeasured(), func(add func(hosts.Row) error) error {
			for _, rank := range ranks {
				if err := add(hosts.NewRow(rank)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	command.Flags().Lookup("limit").Usage = "how many to list"
	return command
}
