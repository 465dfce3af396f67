package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
)

func refreshCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "refresh [CONFIG] [URL...]",
		Short: "Revisit the pages that are due, and crawl their new links",
		Long:  "Revisit the pages of a crawl that are due, with conditional requests, and crawl their new links.\nA pass that was interrupted is finished first, in place of a new one.\n" + configHelp,
	}
	var refresh crawl.Refresh
	command.Flags().BoolVar(&refresh.All, "all", false, "revisit every page once")
	command.Flags().IntVar(&refresh.Budget, "budget", 0, "revisit the best `N` pages by refresh.order, due or not")
	command.Flags().BoolVar(&refresh.Watch, "watch", false, "keep revisiting pages as they fall due, until Ctrl-C")
	command.MarkFlagsMutuallyExclusive("all", "budget", "watch")
	load, run := configFlags(command), runFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if command.Flags().Changed("budget") && refresh.Budget < 1 {
			return usageError{errors.New("--budget must be at least 1")}
		}
		c, err := load(args)
		if err != nil {
			return err
		}
		return run(c, crawl.Options{Refresh: &refresh})
	}
	return command
}
