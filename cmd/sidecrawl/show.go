package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func showCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "show DIR URL",
		Short:   "Print a stored page",
		Example: "  sidecrawl show out https://example.org/ --headers\n  sidecrawl show out example.org/logo.png --at 2026-03-01 > logo.png",
		Args:    cobra.ExactArgs(2),
	}
	var at moment
	command.Flags().Var(&at, "at", "the page as it was last seen by the end of this day, minute or second")
	withHeaders := command.Flags().Bool("headers", false, "print the HTTP header first, as it was received")
	raw := command.Flags().Bool("raw", false, "leave the body compressed, if it came so")
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		seed, err := seeds.Parse(args[1])
		if err != nil {
			return usageError{err}
		}
		var by time.Time
		if !at.end.IsZero() {
			by = at.end.Add(-time.Nanosecond)
		}
		page, err := archive.Load(folder.Dir(args[0]), seed.URL, by)
		if err != nil {
			return err
		}
		if *asJSON {
			return printSummary(command, true, page, nil)
		}
		body := page.Payload
		if !*raw {
			body, err = page.Body()
			if page.Truncated != "" {
				err = nil // the note below says why
			}
		}
		if page.URL != seed.URL || page.Status/100 != 2 && page.Original == nil || page.Truncated != "" {
			fmt.Fprintln(command.ErrOrStderr(), listing.Printable(noteOnPage(page)))
		}
		if *withHeaders {
			err = errors.Join(err, printStored(command.OutOrStdout(), page.RawHeader))
		}
		return errors.Join(err, printStored(command.OutOrStdout(), body))
	}
	return command
}

func noteOnPage(page *archive.Page) string {
	note := fmt.Sprintf("%s answered %d at %s", page.URL, page.Status, api.Stamp(page.Date))
	if location := page.Header.Get("Location"); location != "" {
		note += ", pointing to " + location
	}
	if page.Truncated != "" {
		note += "; the body was cut short (" + page.Truncated + ")"
	}
	return note
}

// printStored gives a file or a pipe the exact bytes, and a terminal none that could steer it.
func printStored(w io.Writer, stored []byte) (err error) {
	if progress.IsTerminal(w) {
		stored = []byte(harmless(string(stored)))
	}
	_, err = w.Write(stored)
	return err
}

func harmless(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(listing.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")) + "\n")
	}
	return out.String()
}
