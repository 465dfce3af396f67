package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check every WARC record, digest and index line",
		Args:  cobra.ExactArgs(1),
	}
	asJSON := jsonFlag(command)
	repair := command.Flags().Bool("repair", false, "first seal what a kill left open, rebuild a damaged state, and write the index and graphs again")
	command.RunE = func(command *cobra.Command, args []string) error {
		dir := folder.Dir(args[0])
		if *repair {
			if err := crawl.Repair(dir, command.ErrOrStderr()); err != nil {
				return err
			}
		}
		result, err := crawl.Verify(dir)
		if err != nil {
			return err
		}
		err = printSummary(command, *asJSON, result, func(out listing.Facts, v archive.Verification) {
			out.Add("Checked", "%s, with %s, in %s", api.Count(v.Records, "record"), api.Count(v.Captures, "capture"), api.Count(int64(v.Files), "WARC file"))
			for _, problem := range v.Problems {
				out.Add("Problem", "%s", problem)
			}
			if v.Hidden > 0 {
				out.Add("Replay", "the index has %s that pywb serves as empty; verify --repair mends it", api.Count(v.Hidden, "revisit"))
			}
			out.Add("Faults", "%d", v.Faults)
		})
		if err == nil && result.Faults > 0 {
			return fmt.Errorf("%s did not pass", dir)
		}
		return err
	}
	return command
}
