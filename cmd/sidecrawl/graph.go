package main

import "github.com/spf13/cobra"

func graphCommands() []*cobra.Command {
	group := &cobra.Command{Use: "graph", Short: "Build, rank, describe and convert link graphs"}
	group.AddCommand(graphBuildCommands()...)
	return append([]*cobra.Command{group}, backlinksCommands()...)
}
