package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func crawlCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "crawl [CONFIG]",
		Short: "Start or resume a crawl",
		Long:  "Start a crawl, or resume it after Ctrl-C, a kill or a change of config.\nFlags override the config; with --seed and --contact, none is needed.",
		Example: "  sidecrawl crawl crawl.toml\n" +
			"  sidecrawl crawl --seed https://example.org/ --hops 1 --contact you@example.org",
		Args: cobra.MaximumNArgs(1),
	}
	load, run := configFlags(command), runFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		c, err := load(args)
		if err != nil {
			return err
		}
		return run(c, crawl.Options{})
	}
	return command
}

// configFlags adds the flags that stand for config keys, and returns what loads the config under them.
func configFlags(command *cobra.Command) func(args []string) (config.Config, error) {
	flags, given := command.Flags(), config.Default()
	flags.StringArrayVar(&given.Seeds.URLs, "seed", nil, "a URL or host to start from; repeat it for more")
	flags.IntVar(&given.Scope.MaxHops, "hops", given.Scope.MaxHops, "how many links to follow from a seed")
	flags.StringVar(&given.Identity.Contact, "contact", "", "a URL or e-mail address at which site owners can reach you")
	flags.StringVar(&given.Output, "out", given.Output, "the crawl folder")
	flags.BoolVar(&given.Network.AllowPrivate, "allow-private", false, "permit loopback, private and link-local addresses")
	return func(args []string) (config.Config, error) {
		if len(args) == 0 {
			if len(given.Seeds.URLs) == 0 {
				return given, usageError{errors.New("name a config, or give --seed and --contact; sidecrawl init writes a config")}
			}
			return given, nil
		}
		c, err := config.Load(args[0])
		c.Seeds.URLs = append(c.Seeds.URLs, given.Seeds.URLs...)
		for name, override := range map[string]func(){
			"hops":          func() { c.Scope.MaxHops = given.Scope.MaxHops },
			"contact":       func() { c.Identity.Contact = given.Identity.Contact },
			"out":           func() { c.Output = given.Output },
			"allow-private": func() { c.Network.AllowPrivate = given.Network.AllowPrivate },
		} {
			if flags.Changed(name) {
				override()
			}
		}
		return c, err
	}
}

// runFlags adds the flags of every command that runs a crawl, and returns what runs one and prints its summary.
func runFlags(command *cobra.Command) func(config.Config, crawl.Options) error {
	asJSON := jsonFlag(command)
	access := accessFlags(command, "")
	return func(c config.Config, options crawl.Options) (err error) {
		options.Log = command.ErrOrStderr()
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
		return printSummary(command, *asJSON, status, func(out lines, s api.Status) {
			describeStatus(out, s)
			out.add("Folder", "%s", c.Output)
		})
	}
}
