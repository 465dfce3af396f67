package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/dataset"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

func hostDatasetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "dataset --work-dir DIR --out-dir DIR",
		Short:   "Write every host to 28 Parquet shards, ready for Hugging Face",
		Long:    "Write every host, with its ranks, degrees and captures, to 28 Parquet shards and a dataset card.\nRun the same command again to resume.",
		Example: `  sidecrawl host dataset --work-dir work --out-dir hosts --on-shard 'hf upload me/hosts "$1" --repo-type dataset && rm "$1"'`,
		Args:    cobra.NoArgs,
	}
	flags := newHostFlags(command)
	index := newIndexFlags(command)
	var job dataset.Job
	command.Flags().StringVar(&job.WorkDir, "work-dir", "", "where to keep what a resumed run needs (required)")
	command.Flags().StringVar(&job.OutDir, "out-dir", "", "where to write the shards and the card (required)")
	command.Flags().StringSliceVar(&job.Prefixes, "prefix", nil, "write only these shards: a to z, 0, misc")
	command.Flags().StringVar(&job.OnShard, "on-shard", "", `a shell command to run for each finished shard, whose path is "$1" and $SIDECRAWL_SHARD`)
	noCDX := command.Flags().Bool("no-cdx", false, "leave out the captures in Common Crawl's index")
	noDegrees := command.Flags().Bool("no-degrees", false, "leave out node ids and degrees")
	command.MarkFlagsMutuallyExclusive("no-cdx", "crawl")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		ctx := command.Context()
		if job.WorkDir == "" || job.OutDir == "" {
			return usageError{errors.New("--work-dir and --out-dir are both required")}
		}
		for i, typed := range job.Prefixes {
			job.Prefixes[i] = strings.ToLower(strings.TrimSpace(typed))
			if !slices.Contains(dataset.Prefixes(), job.Prefixes[i]) {
				return usageError{fmt.Errorf("--prefix is a letter, 0 or misc, not %q", typed)}
			}
		}
		job.Asked, job.Log = flags.graph, command.ErrOrStderr()
		flags.graph = dataset.Pinned(job.WorkDir, job.Asked)
		flags.needs = release.Needs{Vertices: !*noDegrees, Edges: !*noDegrees}
		job.Source, err = flags.open(ctx)
		if err == nil && !*noCDX {
			err = index.apply(ctx, &job.Source)
		}
		if errors.Is(err, errNoCrawls) {
			fmt.Fprintln(job.Log, "The graph is not a listed release, so captures are left out; --crawl adds them")
		} else if err != nil {
			return err
		}
		job.Source.Degrees = !*noDegrees
		return printScan(command, *flags.format, 0, nil, func(add func(dataset.Shard) error) error { return job.Run(ctx, add) })
	}
	return command
}
