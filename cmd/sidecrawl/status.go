package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/api"
	"github.com/sidecrawl/sidecrawl/internal/folder"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status DIR", Short: "Summarise a crawl, running or not", Args: cobra.ExactArgs(1)}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		status, err := api.Get[api.Status](command.Context(), folder.Dir(args[0]), "/api/status")
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, status, describeStatus)
	}
	return command
}

func describeStatus(out lines, s api.Status) {
	out.add("State", "%s after %s", s.State, time.Duration(s.ElapsedSeconds*float64(time.Second)).Round(100*time.Millisecond))
	out.add("Pages", "%s on %s hosts, %.1f a second", humanize.Comma(s.Pages), humanize.Comma(s.Hosts), s.PagesPerSecond)
	out.add("URLs", "%s discovered from %s seeds, %s queued", humanize.Comma(s.Discovered), humanize.Comma(s.Seeds), humanize.Comma(s.Queued))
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
