package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "sidecrawl %s (state format %d, %s, %s/%s)\n", version.Number, folder.Format, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}
