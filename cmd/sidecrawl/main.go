// Command sidecrawl is a polite, focused web crawler with its own link graph.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/listing"
	"github.com/sidecrawl/sidecrawl/internal/version"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "sidecrawl",
		Short:         "A polite, focused web crawler with its own link graph",
		Long:          "sidecrawl crawls outwards from the top hosts of a Common Crawl web graph, writes WARC and\na host graph, and shows what Common Crawl lacks. Start with: sidecrawl demo",
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Crawling", demoCommand(), initCommand(), checkCommand(), seedsCommand(), crawlCommand(), refreshCommand())
	addGroup(root, "Watching and steering", operatorCommands()...)
	addGroup(root, "The archive", archiveCommands()...)
	addGroup(root, "Link graphs", graphCommands()...)
	addGroup(root, "Common Crawl's releases", releaseCommands()...)
	root.AddCommand(versionCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// usageError is a mistake in the arguments that only the command itself could see.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// execute returns the exit code: 0, 1 for a failure, 2 for wrong usage or a wrong config.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root, started := rootCommand(), false
	watchStart(root, &started)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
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
		command.Args, command.RunE = cobra.NoArgs, func(c *cobra.Command, _ []string) error { return c.Help() }
	}
	for _, child := range command.Commands() {
		watchStart(child, started)
	}
}
