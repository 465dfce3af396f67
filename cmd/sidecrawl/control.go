package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const controlHelp = `Steer a crawl. A command takes effect at once, is logged, and lasts across restarts.
All but stop work on a stopped crawl too. With no action, it lists what is in force.

  pause, resume         make no requests; go on
  stop                  end the run as Ctrl-C does
  block TARGET...       drop what is queued, and queue no more
  unblock TARGET...     lift a block
  slow TARGET... DELAY  wait at least this long between requests; 0s lifts it
  add URL...            add seeds
  boost TARGET...       move queued URLs to the front
  allow TARGET...       lift the guards against traps
  disallow TARGET...    undo an allow
  retry CAUSE...        reopen what has failed: a cause or status (404, 5xx), a TARGET, or all
  requeue WORKER...     in a cluster, fetch again all that a worker's lost folder held

A TARGET is a host with all under it (example.org), the start of a URL (example.org/shop/),
an address or network (192.0.2.0/24), a regular expression (/calendar/, \.php$),
or a trap's name from status (example.org /cal/*/*).`

func controlCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "control DIR [ACTION [TARGET...]]",
		Short:   "Pause, resume, stop, block, slow, add to or boost a crawl",
		Long:    controlHelp,
		Example: "  sidecrawl control out block example.org\n  sidecrawl control out slow example.net 30s",
		Args:    cobra.MinimumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) != 1 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return []string{ledger.Pause, ledger.Resume, ledger.Stop, ledger.Block, ledger.Unblock, ledger.Slow, ledger.Add, ledger.Boost, ledger.Allow, ledger.Disallow, ledger.Retry, ledger.Requeue}, cobra.ShellCompDirectiveNoFileComp
		},
	}
	asJSON := jsonFlag(command)
	file := command.Flags().String("file", "", "a file of more targets, one a line")
	delay := command.Flags().String("delay", "", "the delay for slow, in place of its last argument")
	command.RunE = func(command *cobra.Command, args []string) error {
		client := api.NewClient(folder.Dir(args[0]))
		if len(args) == 1 {
			if *file != "" || *delay != "" {
				return usageError{errors.New("name an action")}
			}
			steering, err := client.Steering(command.Context())
			if err != nil {
				return err
			}
			return printSummary(command, *asJSON, steering, describeSteering)
		}
		order := api.Command{Action: args[1], Targets: args[2:], Delay: *delay}
		if last := len(order.Targets) - 1; strings.EqualFold(order.Action, ledger.Slow) && order.Delay == "" && last >= 0 {
			order.Targets, order.Delay = order.Targets[:last], order.Targets[last]
		}
		if *file != "" {
			listed, err := textfile.ReadList(*file, func(line string) (string, error) { return api.ParseTarget(order.Action, line) })
			if err != nil {
				return err
			}
			order.Targets = slices.Concat(order.Targets, listed)
		}
		outcome, err := client.Control(command.Context(), order)
		if err != nil {
			return asUsage(err)
		}
		return printSummary(command, *asJSON, outcome, func(out listing.Facts, o api.Outcome) { fmt.Fprintln(out.W, listing.Printable(o.Message)) })
	}
	return command
}

func describeSteering(out listing.Facts, s api.Steering) {
	if len(s.Log) == 0 {
		out.Add("Log", "no command has been given")
	}
	if s.Paused {
		out.Add("Paused", "until you resume it")
	}
	for _, target := range s.Blocked {
		out.Add("Blocked", "%s", target)
	}
	for _, target := range s.Allowed {
		out.Add("Allowed", "%s", target)
	}
	for _, target := range slices.Sorted(maps.Keys(s.Slowed)) {
		out.Add("Slowed", "%s, to one request in %s", target, s.Slowed[target])
	}
	for _, logged := range s.Log {
		out.Add("Log", "%s: %s", api.Stamp(logged.Time), logged)
	}
}
