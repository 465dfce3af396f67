package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

const afterDemo = `
Open %s, or try:
  sidecrawl compare %s %s
  sidecrawl serve %[2]s
To crawl or refresh this web yourself, first bring it up again:
  sidecrawl demo --serve --out %[2]s
`

func demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the whole job offline, on a simulated web and release",
		Long:  "Crawl a built-in simulated web from the top hosts of a mock release. Nothing leaves this\nmachine. The crawl folder that it leaves is one to try the other commands on.",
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
		fmt.Fprintf(command.ErrOrStderr(), afterDemo, filepath.Join(*dir, "report.html"), *dir, filepath.Join(*dir, "mirror"))
		return nil
	}
	return command
}
