package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func graphSampleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sample DIR",
		Short: "Print a random sample of the uncrawled outlinks, as a seed list",
		Long: "Print a random sample of the URLs that a folder's pages link to and that it has no visit of.\n" +
			"Each has the same chance, and the same --seed gives the same sample.",
		Example: "  sidecrawl graph sample links -n 10000 > seeds.txt",
		Args:    cobra.ExactArgs(1),
	}
	var (
		sample   backlinks.Sample
		flags    = command.Flags()
		level    = levelFlag(command, "page (the default), or host for the home pages of hosts that were never visited", "page", "host")
		filterOf = linkFlags(command, "anchor,frame,redirect,refresh", "anchor", "frame", "redirect", "refresh")
	)
	flags.IntVarP(&sample.Size, "limit", "n", 1000, "how many URLs to print")
	flags.Uint64Var(&sample.Seed, "seed", 1, "the number that decides the sample")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		sample.ByHost = *level == release.Host
		if sample.Size < 1 {
			return usageError{errors.New("--limit must be at least 1")}
		}
		if sample.Filter, err = filterOf(); err != nil {
			return err
		}
		index, err := backlinks.Open(command.Context(), folder.Dir(args[0]), command.ErrOrStderr())
		if err != nil {
			return err
		}
		defer index.Close()
		urls, err := index.Draw(command.Context(), sample)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(command.OutOrStdout())
		for _, u := range urls {
			fmt.Fprintln(out, u)
		}
		return out.Flush()
	}
	return command
}
