package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

// usageError is a mistake in the arguments that only the command itself could see.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// asUsage makes a crawl's complaint about a question or a command wrong usage.
func asUsage(err error) error {
	if api.StatusCode(err) == http.StatusBadRequest {
		return usageError{err}
	}
	return err
}

// execute returns the exit code: 0, 1 for a failure, 2 for wrong usage or a wrong config.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root, started := rootCommand(), false
	watchStart(root, &started)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if !started && strings.Contains(err.Error(), "arg(s)") { // cobra's words
		err = fmt.Errorf("wrong number of arguments: %d", command.Flags().NArg())
	}
	for line := range strings.Lines("sidecrawl: " + err.Error()) {
		fmt.Fprintln(stderr, listing.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
	if _, isConfig := errors.AsType[*config.Error](err); isConfig {
		return 2
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage || !started {
		fmt.Fprintf(stderr, "Usage: %s\nSee: %s --help\n", command.UseLine(), command.CommandPath())
		return 2
	}
	return 1
}

// watchStart tells cobra's complaints, which come before a command starts, from the
// command's own. It also makes an unknown subcommand of a group a complaint.
func watchStart(command *cobra.Command, started *bool) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			*started = true
			return run(c, args)
		}
	} else if command.HasParent() {
		command.Args = cobra.NoArgs
		command.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
	}
	for _, child := range command.Commands() {
		watchStart(child, started)
	}
}
