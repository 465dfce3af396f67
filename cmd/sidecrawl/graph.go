package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const aboutGraphs = "A GRAPH is a crawl folder (running or not), latest, a release id, a local copy of a release,\nor a prefix of graph files such as x/uk-1996-host."

func graphCommand() *cobra.Command {
	group := &cobra.Command{Use: "graph", Short: "Build, rank, describe and convert link graphs"}
	group.AddCommand(graphBuildCommand(), graphSampleCommand(), graphStatsCommand(), graphRankCommand(), graphConvertCommand())
	return group
}

// graphFlags gives a command the flags that choose a graph. Call the result once the
// command runs, with the graphs that it names.
func graphFlags(command *cobra.Command) func(specs []string) (graphfile.Options, error) {
	servers := serversFlag(command)
	links := linkFlags(command, "those that Common Crawl counts")
	level := levelFlag(command, "host, domain or page (default: what GRAPH names, or else host)", "host", "domain", "page")
	suffixList := command.Flags().String("suffix-list", "", "a copy of the public suffix list to make domains by, in place of the built-in one")
	return func(specs []string) (o graphfile.Options, err error) {
		filter, err := links()
		if err != nil {
			return o, err
		}
		o = graphfile.Options{Servers: servers(), Level: *level, Kinds: filter.Kinds, SkipNofollow: filter.SkipNofollow}
		if (o.SkipNofollow || o.Kinds != nil) && !slices.ContainsFunc(specs, func(spec string) bool { return folder.Dir(spec).Exists() }) {
			return o, usageError{errors.New("--types and --skip-nofollow need a crawl folder: graph files do not say what their links were")}
		}
		if *suffixList != "" {
			o.DomainOf, err = release.ReadSuffixList(*suffixList)
		}
		return o, err
	}
}

// runOnGraph makes a command open its one argument as a graph, and pass that to run.
func runOnGraph(command *cobra.Command, needEdges bool, run func(*graphfile.Graph) error) {
	options := graphFlags(command)
	command.Args = cobra.ExactArgs(1)
	command.Long += "\n\n" + aboutGraphs
	command.RunE = func(command *cobra.Command, args []string) error {
		o, err := options(args)
		if err != nil {
			return err
		}
		o.NeedEdges = needEdges
		g, err := graphfile.Open(command.Context(), args[0], o)
		if err != nil {
			return err
		}
		defer g.Close()
		return run(g)
	}
}
