package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/api"
	"github.com/sidecrawl/sidecrawl/internal/folder"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status DIR", Short: "Say how far a crawl is, what limits it, and when it will end", Args: cobra.ExactArgs(1)}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		overview, err := api.NewClient(folder.Dir(args[0])).Overview(command.Context())
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, overview, describeOverview)
	}
	return command
}

func describeOverview(out lines, o api.Overview) {
	describeStatus(out, o.Status)
	if o.Limit != nil {
		out.add("Limited by", "%s: %s", o.Limit.Cause, o.Limit.Detail)
	}
	if forecast := o.Forecast(); forecast != "" {
		out.add("Time left", "%s", forecast)
	}
	label := "Last hosts"
	for _, h := range o.LastHosts {
		out.add(label, "%s in %s: %s queued, limited by %s", h.Name, api.Span(h.SecondsLeft), humanize.Comma(h.Queued), h.LimitedBy)
		label = ""
	}
}

func describeStatus(out lines, s api.Status) {
	out.add("State", "%s after %s", s.State, api.Span(s.ElapsedSeconds))
	out.add("Pages", "%s on %s, %.1f a second", humanize.Comma(s.Pages), api.Count(s.Hosts, "host"), s.PagesPerSecond)
	out.add("URLs", "%s discovered from %s, %s queued", humanize.Comma(s.Discovered), api.Count(s.Seeds, "seed"), humanize.Comma(s.Queued))
	out.add("Requests", "%s, %s received, %s of WARC", humanize.Comma(s.Requests), humanize.Bytes(uint64(s.Bytes)), humanize.Bytes(uint64(s.Archived)))
	describeCounts(out, "Statuses", s.Statuses)
	describeCounts(out, "Failures", s.Failures)
	describeCounts(out, "Skipped", s.Skipped)
}

func describeCounts[K cmp.Ordered](out lines, label string, counts map[K]int64) {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%v: %s", key, humanize.Comma(counts[key])))
	}
	if len(parts) > 0 {
		out.add(label, "%s", strings.Join(parts, ", "))
	}
}
