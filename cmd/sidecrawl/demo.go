package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/novelty"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const afterDemo = `
Open %s, or try:
  sidecrawl novelty %s --against %s --out %[2]s
  sidecrawl compare %[2]s %[3]s
  sidecrawl serve %[2]s
To crawl or refresh this web yourself, first bring it up again:
  sidecrawl demo --serve --out %[2]s
`

func demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job offline, on a simulated web and release",
		Long:  "Crawl a built-in simulated web from the top hosts of a mock release, and count the pages\nthat a mock index lacks. Nothing leaves this machine. The crawl folder that it leaves is one\nto try the other commands on.",
		Args:  cobra.NoArgs,
	}
	dir := command.Flags().String("out", "sidecrawl-demo", "the crawl folder to write")
	serve := command.Flags().Bool("serve", false, "only write the config, and serve the simulated web until Ctrl-C, to crawl it yourself")
	run := runFlags(command)
	command.MarkFlagsMutuallyExclusive("serve", "json")
	command.MarkFlagsMutuallyExclusive("serve", "listen")
	command.RunE = func(command *cobra.Command, _ []string) error {
		web := simweb.New()
		defer web.Close()
		path, err := web.StartDemo(command.Context(), *dir)
		if err != nil {
			return err
		}
		if *serve {
			fmt.Fprintf(command.OutOrStdout(), "The simulated web is up. In another terminal, run: sidecrawl crawl %s\n", path)
			<-command.Context().Done()
			return nil
		}
		c, err := config.Load(path)
		if err != nil {
			return err
		}
		if err := run(c, crawl.Options{}); err != nil {
			return err
		}
		mirror := filepath.Join(*dir, "mirror")
		fmt.Fprintf(command.ErrOrStderr(), afterDemo, filepath.Join(*dir, "report.html"), *dir, mirror)
		if command.Context().Err() != nil {
			return nil
		}
		return printDemoNovelty(command, folder.Dir(c.Output), mirror)
	}
	return command
}

// printDemoNovelty ends the demo with the figure that a side crawl is for.
func printDemoNovelty(command *cobra.Command, dir folder.Dir, mirror string) error {
	result, err := novelty.Run(command.Context(), dir, novelty.Options{Servers: release.Servers{Client: download.New(nil)}, Against: []string{mirror}})
	if err != nil {
		return err
	}
	out := command.OutOrStdout()
	if asJSON, _ := command.Flags().GetBool("json"); asJSON { // which is the crawl's status alone
		out = command.ErrOrStderr()
	}
	fmt.Fprintf(out, "\nNew pages, which the mock Common Crawl index lacks: %s\n", result.Pages.Split)
	return nil
}
