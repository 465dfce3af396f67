package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

func graphStatsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stats GRAPH",
		Short: "Print a graph's size, degrees and strong components",
		Long:  "Print the main figures of a .stats file, as its key=value lines. For a crawl, also count the\nnodes that were crawled, that failed, and that were merely linked.",
	}
	asJSON := jsonFlag(command)
	runOnGraph(command, false, func(g *graphfile.Graph) error {
		stats, err := g.Stats(command.Context())
		if err != nil {
			return err
		}
		if stats.Published != "" {
			fmt.Fprintf(command.ErrOrStderr(), "These are the published figures, from %s.\n", stats.Published)
		}
		return printSummary(command, *asJSON, stats, func(out listing.Facts, s graphfile.Stats) {
			for field, value := range reflect.ValueOf(s.Stats).Fields() {
				fmt.Fprintf(out.W, "%s=%v\n", field.Tag.Get("json"), value)
			}
			for _, state := range slices.Sorted(maps.Keys(s.States)) {
				fmt.Fprintf(out.W, "%s=%d\n", state, s.States[state])
			}
		})
	})
	return command
}
