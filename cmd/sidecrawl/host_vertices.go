package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/hosts"
)

func hostVerticesCommand() *cobra.Command {
	command := &cobra.Command{Use: "vertices", Short: "List every node's id and name", Args: cobra.NoArgs}
	flags, limit := newHostFlags(command), rowLimitFlag(command, 0)
	command.RunE = func(command *cobra.Command, _ []string) error {
		source, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		return printScan(command, *flags.format, *limit, nil, func(add func(hosts.Vertex) error) error {
			return hosts.Vertices(command.Context(), source.Release, source.Level, add)
		})
	}
	return command
}
