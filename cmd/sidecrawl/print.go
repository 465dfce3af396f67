package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
)

// printSummary prints a summary as JSON, or as the labelled lines that describe writes.
func printSummary[T any](command *cobra.Command, asJSON bool, summary T, describe func(lines, T)) error {
	if asJSON {
		encoder := json.NewEncoder(command.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(summary)
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	describe(lines{table}, summary)
	return table.Flush()
}

// lines prints labels and values in two columns.
type lines struct{ w io.Writer }

// add prints a line whose value may hold crawled text.
func (l lines) add(label, format string, args ...any) {
	fmt.Fprintf(l.w, "%s\t%s\n", label, listing.Printable(fmt.Sprintf(format, args...)))
}
