package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

func hostDegreesCommand() *cobra.Command {
	return nodesCommand("degrees", "Count the links to and from every node, in id order", release.Needs{Vertices: true, Edges: true}, hosts.Degrees)
}
