package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

const maxRegisters = 1 << 16

type rankSummary struct {
	Nodes    int64   `json:"nodes"`
	Harmonic string  `json:"harmonic"`
	StdErr   float64 `json:"standard_error"`
	File     string  `json:"file"`
}

func (s rankSummary) method() string {
	if s.StdErr == 0 {
		return "exact"
	}
	return fmt.Sprintf("estimated by HyperBall, with a standard error of %.2g%%", 100*s.StdErr)
}

func graphRankCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rank GRAPH",
		Short: "Write a graph's harmonic centrality and PageRank as a rank table",
		Long:  "Write Common Crawl's rank table for a graph. Harmonic centrality is exact if that takes only\nseconds, and otherwise estimated. The same graph always gives the same table.",
	}
	asJSON := jsonFlag(command)
	out := command.Flags().String("out", "", "the file to write, as gzip if it ends in .gz (default: standard output)")
	exact := command.Flags().Bool("exact", false, "find harmonic centrality exactly, however long that takes")
	registers := command.Flags().Int("registers", 0, "estimate it with this many registers, 64 to 65536; the standard error is 1.04/sqrt(N)")
	command.MarkFlagsMutuallyExclusive("exact", "registers")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if command.Flags().Changed("registers") && (*registers < 64 || *registers > maxRegisters) {
			return fmt.Errorf("--registers is %d: use 64 to %d", *registers, maxRegisters)
		}
		if *out == "-" {
			*out = ""
		}
		if info, err := os.Stat(*out); err == nil && info.IsDir() {
			return fmt.Errorf("--out is a folder: name a file, such as %s", filepath.Join(*out, "web-ranks.txt.gz"))
		}
		if *asJSON && *out == "" {
			return errors.New("--json needs --out, since the table would go to standard output too")
		}
		return nil
	}
	runOnGraph(command, true, func(source *graphfile.Graph) error {
		g, err := source.Load(command.Context(), graphfile.Ranking)
		if err != nil {
			return err
		}
		accuracy := graph.Accuracy(*registers)
		if *exact {
			accuracy = graph.Exact
		}
		if g.Len() >= 100_000 {
			fmt.Fprintf(command.ErrOrStderr(), "Ranking %s nodes.\n", humanize.Comma(int64(g.Len())))
		}
		ranks, err := g.Rank(command.Context(), accuracy)
		if err != nil {
			return err
		}
		summary := rankSummary{int64(g.Len()), "exact", ranks.StdErr, *out}
		if ranks.StdErr > 0 {
			summary.Harmonic = "hyperball"
		}
		if *out == "" {
			fmt.Fprintf(command.ErrOrStderr(), "Harmonic centrality is %s.\n", summary.method())
			table := bufio.NewWriter(command.OutOrStdout())
			if err := ranks.WriteTable(table); err != nil {
				return err
			}
			return table.Flush()
		}
		if err := release.WriteFile(*out, ranks.WriteTable); err != nil {
			return err
		}
		return printSummary(command, *asJSON, summary, func(out listing.Facts, s rankSummary) {
			out.Add("Ranked", "%s", api.Count(s.Nodes, "node"))
			out.Add("Harmonic", "%s", s.method())
			out.Add("Wrote", "%s", s.File)
		})
	})
	return command
}
