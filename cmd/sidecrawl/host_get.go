package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

func hostGetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "get NAME...",
		Short: "Look up the ranks of hosts or domains",
		Long: "Look up the ranks of hosts or domains. The first look-up in a graph reads its whole rank table and\n" +
			"caches it by name. A host that is ranked only with, or only without, www. is found under that name.",
		Args: cobra.MinimumNArgs(1),
	}
	flags := newHostFlags(command)
	index := newIndexFlags(command)
	withCDX := command.Flags().Bool("cdx", false, "add the captures in Common Crawl's index")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		names, err := typedHosts(args)
		if err != nil {
			return err
		}
		source, err := flags.open(ctx)
		if err == nil && (*withCDX || len(index.crawls) > 0) {
			err = index.apply(ctx, &source)
		}
		if err != nil {
			return err
		}
		lookup, err := source.OpenLookup(ctx)
		if err != nil {
			return err
		}
		ranks, missing, err := findRanks(lookup, names, command.ErrOrStderr())
		if err == nil && len(ranks) > 0 {
			err = printScan(command, *flags.format, 0, source.Unmeasured(), func(add func(hosts.Row) error) error { return source.Describe(ctx, ranks, add) })
		}
		if err == nil && len(missing) > 0 {
			err = fmt.Errorf("%s has no %s named %s", source.Release.Spec, source.Level, strings.Join(missing, ", "))
		}
		return err
	}
	return command
}

// findRanks returns one rank for each name that has any, and notes where there was a choice.
func findRanks(lookup hosts.Lookup, names []string, notes io.Writer) (ranks []release.Rank, missing []string, err error) {
	for _, name := range names {
		found, err := lookup.Find(name)
		if err != nil {
			return nil, nil, err
		}
		if len(found) == 0 {
			missing = append(missing, name)
			continue
		}
		ranks = append(ranks, found[0])
		if shown := release.Reverse(found[0].Name); shown != name {
			fmt.Fprintf(notes, "%s is not in this graph; showing %s\n", name, shown)
		}
		for _, variant := range found[1:] {
			fmt.Fprintf(notes, "%s is ranked apart from %s, at harmonic_pos %d\n", release.Reverse(variant.Name), name, variant.HarmonicPos)
		}
	}
	return ranks, missing, nil
}
