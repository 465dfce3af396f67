package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive/handoff"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func crawlCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "crawl [CONFIG] [URL...]",
		Short: "Start or resume a crawl",
		Long:  "Start a crawl, or resume it after Ctrl-C, a kill or a change of config.\n" + configHelp,
		Example: "  sidecrawl crawl\n" +
			"  sidecrawl crawl https://example.org/ --max-pages 100 --contact you@example.org",
	}
	load, run := configFlags(command), runFlags(command)
	retry := command.Flags().StringArray("retry", nil, "first reopen what has failed: `CAUSE` as status names it, a host, or all; repeat it for more")
	command.RunE = func(_ *cobra.Command, args []string) error {
		for _, target := range *retry {
			if _, err := ledger.ParseRetry(target); err != nil {
				return usageError{fmt.Errorf("--retry: %w", err)}
			}
		}
		c, err := load(args)
		if err != nil {
			return err
		}
		return run(c, crawl.Options{Retry: *retry})
	}
	return command
}

// runFlags adds the flags of every command that runs a crawl, and returns what runs one and prints its summary.
func runFlags(command *cobra.Command) func(config.Config, crawl.Options) error {
	asJSON := jsonFlag(command)
	access := accessFlags(command, "")
	var onWARC handoff.Command
	command.Flags().Func("on-warc", "run this `command` on each sealed WARC file, whose path comes last or in the place of {}", func(line string) (err error) {
		onWARC, err = handoff.ParseCommand(line)
		return err
	})
	return func(c config.Config, options crawl.Options) (err error) {
		options.Log = command.ErrOrStderr()
		options.OnWARC = onWARC
		if access.Address != "" {
			serve, failure := openDashboard(command.Context(), options.Log, folder.Dir(c.Output), *access)
			if failure != nil {
				return failure
			}
			ctx, stop := context.WithCancel(context.WithoutCancel(command.Context()))
			var serving errgroup.Group
			serving.Go(func() error { return serve(ctx) })
			defer func() {
				stop()
				err = errors.Join(err, serving.Wait())
			}()
		}
		options.Serve = func(ctx context.Context, engine api.Engine) error {
			if err := api.Serve(ctx, folder.Dir(c.Output), engine); err != nil {
				fmt.Fprintf(options.Log, "status and control cannot reach this crawl while it runs: %v\n", err)
			}
			return nil
		}
		status, err := crawl.Run(command.Context(), c, options)
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, status, func(out listing.Facts, s api.Status) {
			describeStatus(out, s)
			if strings.HasPrefix(s.State, "max_") {
				out.Add("To go on", "raise %s and run this again", budgetSetting(command, s.State))
			} else if s.State == api.Parked && len(s.OwedBy) > 0 {
				out.Add("To go on", "run this again, which tries what is owed once more")
			}
			out.Add("Folder", "%s", c.Output)
		})
	}
}
