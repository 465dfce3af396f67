package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
)

func seedsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "seeds FILE",
		Short: "Print the seeds that a config (.toml) or a seed list yields",
		Long:  "Print the seeds that a config (.toml) or a seed list yields, one URL a line.\nA bare host is printed as https; a crawl also tries http and www. if that fails.",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			sources := config.Seeds{File: args[0]}
			var network config.Network
			var limits config.Scope
			if strings.EqualFold(filepath.Ext(args[0]), ".toml") {
				c, err := config.Load(args[0])
				if err != nil {
					return err
				}
				sources = c.Seeds
				network = c.Network
				limits = c.Scope
			}
			if err := sources.Validate(); err != nil {
				return err
			}
			client, err := download.NewThrough(network, command.ErrOrStderr())
			if err != nil {
				return err
			}
			all, err := seeds.All(command.Context(), client, sources, limits)
			if err != nil {
				return err
			}
			out := bufio.NewWriter(command.OutOrStdout())
			for _, seed := range all {
				fmt.Fprintln(out, seed.URL)
			}
			return out.Flush()
		},
	}
}
