package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

func graphConvertCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "convert GRAPH --to FORMAT --out PREFIX",
		Short: "Write a graph as Common Crawl's text, BVGraph, ASCII or Parquet",
		Long:  "Write a graph in another format. With --level page, ascii is the layout of ClueWeb12.",
	}
	asJSON := jsonFlag(command)
	var format graphfile.Format
	command.Flags().Var(&format, "to", "cc, bvgraph, ascii or parquet")
	prefix := command.Flags().String("out", "", "how the names of the files start, such as out/web-host")
	command.PreRunE = func(*cobra.Command, []string) error {
		if format == "" || *prefix == "" {
			return errors.New("both --to and --out are required")
		}
		if os.IsPathSeparator((*prefix)[len(*prefix)-1]) {
			return errors.New("--out is the start of the files' names, not a folder: try " + *prefix + "web")
		}
		return nil
	}
	runOnGraph(command, true, func(g *graphfile.Graph) error {
		converted, err := g.Convert(command.Context(), format, *prefix)
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, converted, func(out listing.Facts, c graphfile.Converted) {
			out.Add("Graph", "%s, %s", api.Count(c.Nodes, "node"), api.Count(c.Arcs, "arc"))
			for _, file := range c.Files {
				out.Add("Wrote", "%s", file)
			}
		})
	})
	return command
}
