package main

import (
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/archive/wacz"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func packCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "pack DIR --out FILE.wacz",
		Short: "Pack the archive into one WACZ file, for ReplayWeb.page",
		Args:  cobra.ExactArgs(1),
	}
	var options wacz.Options
	path := command.Flags().String("out", "", "the file to write, which must end in .wacz")
	command.Flags().StringVar(&options.Title, "title", "", "the title that viewers show")
	command.Flags().StringVar(&options.Description, "description", "", "the description that viewers show")
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if filepath.Ext(*path) != ".wacz" {
			return usageError{fmt.Errorf("--out must name a file that ends in .wacz, as viewers require, not %q", *path)}
		}
		options.Log = command.ErrOrStderr()
		blocks, err := api.NewClient(folder.Dir(args[0])).Blocks(command.Context())
		if err != nil {
			return err
		}
		options.IsBlocked = blocks.Covers
		summary, err := wacz.Pack(command.Context(), folder.Dir(args[0]), *path, options)
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, summary, func(out listing.Facts, s wacz.Summary) {
			out.Add("Wrote", "%s", s.Path)
			out.Add("WARC", "%s, %s", api.Count(int64(s.Files), "file"), humanize.Bytes(uint64(s.WARCBytes)))
			out.Add("Captures", "%s, with %s listed and %s", humanize.Comma(s.Captures), api.Count(s.Pages, "page"), api.Count(s.Revisits, "revisit"))
			if s.Blocked > 0 {
				out.Add("Left out", "%s, %s, that a block covers", api.Count(s.Blocked, "visit"), humanize.Bytes(uint64(s.BlockedBytes)))
			}
		})
	}
	return command
}
