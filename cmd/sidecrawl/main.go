// Command sidecrawl is a polite, focused web crawler with its own link graph.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/sidecrawl/sidecrawl/internal/base/ram"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/version"
)

func main() {
	ram.Respect()
	os.Exit(execute(untilSignalled(), os.Args[1:], os.Stdout, os.Stderr))
}

// untilSignalled returns a context that ends at Ctrl-C, SIGTERM or the loss of the terminal.
func untilSignalled() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)        // a second Ctrl-C ends the process at once
	if signal.Ignored(syscall.SIGHUP) { // as under nohup
		return ctx
	}
	// This one is never stopped, because the shell and the kernel may each send the signal.
	ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	return ctx
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // help lists commands in the order in which they are used
	root := &cobra.Command{
		Use:           "sidecrawl",
		Short:         "A polite, focused web crawler with its own link graph",
		Long:          "sidecrawl crawls outwards from the top hosts of a Common Crawl web graph, writes WARC and\na host graph, and shows what Common Crawl lacks. Start with: sidecrawl demo",
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Crawling", demoCommand(), initCommand(), checkCommand(), seedsCommand(), crawlCommand(), refreshCommand())
	addGroup(root, "Watching and steering", statusCommand(), whyCommand(), controlCommand(), serveCommand())
	addGroup(root, "Results", noveltyCommand(), pagesCommand(), exportCommand())
	addGroup(root, "The archive", auditCommand(), showCommand(), verifyCommand(), packCommand())
	addGroup(root, "Link graphs", graphCommand(), compareCommand(), backlinksCommand())
	addGroup(root, "Common Crawl's releases", releasesCommand(), hostCommand())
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
