package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

const aboutGraphs = "A GRAPH is a crawl folder (running or not), latest, a release id, a local copy of a release,\nor a prefix of graph files such as x/uk-1996-host."

func graphCommands() []*cobra.Command {
	group := &cobra.Command{Use: "graph", Short: "Build, rank, describe and convert link graphs"}
	group.AddCommand(graphBuildCommands()...)
	group.AddCommand(graphStatsCommand(), graphRankCommand(), graphConvertCommand())
	return append([]*cobra.Command{group, compareCommand()}, backlinksCommands()...)
}

// graphFlags gives a command the flags that choose a graph. Call the result once the
// command runs, with the graphs that it names.
func graphFlags(command *cobra.Command) func(specs []string) (graphfile.Options, error) {
	flags, servers := command.Flags(), serversFlag(command)
	level := flags.String("level", "", "host, domain or page (default: what GRAPH names, or else host)")
	types := flags.StringSlice("types", nil, "the types of link that count in a crawl, such as anchor,redirect, or all (default: those that Common Crawl counts)")
	skipNofollow := flags.Bool("skip-nofollow", false, "leave out a crawl's nofollow links")
	suffixList := flags.String("suffix-list", "", "a copy of the public suffix list to make domains by, in place of the built-in one")
	return func(specs []string) (o graphfile.Options, err error) {
		o = graphfile.Options{Servers: servers(), Level: release.Level(strings.ToLower(*level)), SkipNofollow: *skipNofollow}
		if !slices.Contains([]release.Level{"", release.Host, release.Domain, release.Page}, o.Level) {
			return o, usageError{fmt.Errorf("--level is %q: use host, domain or page", *level)}
		}
		if o.Kinds, err = linkKinds(*types); err != nil {
			return o, usageError{fmt.Errorf("--types: %w", err)}
		}
		if (o.SkipNofollow || o.Kinds != nil) && !slices.ContainsFunc(specs, func(spec string) bool { return folder.Dir(spec).Exists() }) {
			return o, usageError{errors.New("--types and --skip-nofollow need a crawl folder: graph files do not say what their links were")}
		}
		if *suffixList != "" {
			o.DomainOf, err = release.ReadSuffixList(*suffixList)
		}
		return o, err
	}
}

func linkKinds(names []string) (kinds []parser.Kind, err error) {
	for _, name := range names {
		if name = strings.ToLower(strings.TrimSpace(name)); name == "all" {
			for kind := range parser.Variant + 1 {
				kinds = append(kinds, kind)
			}
			continue
		}
		var kind parser.Kind
		if err := kind.UnmarshalText([]byte(name)); err != nil {
			return nil, err
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// runOnGraph makes a command open its one argument as a graph, and pass that to run.
func runOnGraph(command *cobra.Command, needEdges bool, run func(*graphfile.Graph) error) {
	options := graphFlags(command)
	command.Args, command.Long = cobra.ExactArgs(1), command.Long+"\n\n"+aboutGraphs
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
