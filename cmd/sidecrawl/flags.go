package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// jsonFlag gives a command that prints a summary its --json.
func jsonFlag(command *cobra.Command) *bool {
	return command.Flags().Bool("json", false, "print the result as JSON")
}

// formatFlag gives a command that prints a listing its -o.
func formatFlag(command *cobra.Command) *listing.Format {
	format := listing.Table
	command.Flags().VarP(&format, "output", "o", "table, json, jsonl, csv or parquet")
	return &format
}

// serversFlag gives a command that reads releases its --mirror. Call the result once the command runs.
func serversFlag(command *cobra.Command) func() release.Servers {
	mirror := command.Flags().String("mirror", "", "a URL or folder laid out like data.commoncrawl.org (default $SIDECRAWL_MIRROR)")
	return func() release.Servers {
		return release.Servers{Client: download.New(command.ErrOrStderr()), Mirror: *mirror}
	}
}
