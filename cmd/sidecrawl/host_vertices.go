package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

func hostVerticesCommand() *cobra.Command {
	return nodesCommand("vertices", "List every node's id and name", release.Needs{Vertices: true}, hosts.Vertices)
}
