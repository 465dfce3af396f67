package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/hosts"
)

func hostDegreesCommand() *cobra.Command {
	command := &cobra.Command{Use: "degrees", Short: "Count the links to and from every node, in id order", Args: cobra.NoArgs}
	flags, limit := newHostFlags(command), rowLimitFlag(command, 0)
	command.RunE = func(command *cobra.Command, _ []string) error {
		source, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		return printScan(command, *flags.format, *limit, nil, func(add func(hosts.Degree) error) error {
			return hosts.Degrees(command.Context(), source.Release, source.Level, add)
		})
	}
	return command
}
