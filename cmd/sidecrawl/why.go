package main

import (
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func whyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "why DIR URL",
		Short:   "Explain why a URL was fetched, or what kept it out",
		Example: "  sidecrawl why out https://example.org/about",
		Args:    cobra.ExactArgs(2),
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		why, err := api.NewClient(folder.Dir(args[0])).Why(command.Context(), args[1])
		if err != nil {
			return asUsage(err)
		}
		return printSummary(command, *asJSON, why, describeWhy)
	}
	return command
}

func describeWhy(out listing.Facts, w api.Why) {
	out.Add("URL", "%s", w.URL)
	out.Add("Fate", "%s", w.Summary)
	if w.Seed != nil {
		out.Add("Seed", "%s", w.Seed)
	}
	for _, step := range w.Chain {
		if step.Text == "" {
			out.Add(step.Place(), "%s (%s)", step.URL, step.Via)
		} else {
			out.Add(step.Place(), "%s (%s %q)", step.URL, step.Via, step.Text)
		}
	}
	if w.Score != nil {
		out.Add("Score", "%s", w.Score)
	}
	if p := w.Pattern; p != nil {
		out.Add("Pattern", "%s (%s): %s", p.Name, p.Rule, p.Evidence)
	}
	if w.Robots != nil {
		out.Add("robots.txt", "%s", w.Robots)
	}
	for _, visit := range w.Visits {
		out.Add("Visit", "%s: %s", api.Stamp(visit.Time), visit)
	}
	if w.NearDuplicateOf != "" {
		out.Add("Nearly", "the same text as %s", w.NearDuplicateOf)
	}
	if w.Next != nil {
		out.Add("Next visit", "%s", w.Next)
	}
	for _, variant := range w.SeeAlso {
		out.Add("See also", "%s", variant)
	}
}
