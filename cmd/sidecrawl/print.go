package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
)

// printSummary prints a summary as JSON, or as the labelled lines that describe writes.
func printSummary[T any](command *cobra.Command, asJSON bool, summary T, describe func(listing.Facts, T)) error {
	if asJSON {
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(summary)
	}
	return listing.WriteFacts(command.OutOrStdout(), summary, describe)
}
