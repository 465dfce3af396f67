package main

import (
	"github.com/spf13/cobra"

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

func describeWhy(out lines, w api.Why) {
	out.add("URL", "%s", w.URL)
	out.add("Fate", "%s", w.Summary)
	if w.Seed != nil {
		out.add("Seed", "%s", w.Seed)
	}
	for _, step := range w.Chain {
		if step.Text == "" {
			out.add(step.Place(), "%s (%s)", step.URL, step.Via)
		} else {
			out.add(step.Place(), "%s (%s %q)", step.URL, step.Via, step.Text)
		}
	}
	if w.Score != nil {
		out.add("Score", "%s", w.Score)
	}
	if p := w.Pattern; p != nil {
		out.add("Pattern", "%s (%s): %s", p.Name, p.Rule, p.Evidence)
	}
	if w.Robots != nil {
		out.add("robots.txt", "%s", w.Robots)
	}
	for _, visit := range w.Visits {
		out.add("Visit", "%s: %s", api.Stamp(visit.Time), visit)
	}
	if w.NearDuplicateOf != "" {
		out.add("Nearly", "the same text as %s", w.NearDuplicateOf)
	}
	if w.Next != nil {
		out.add("Next visit", "%s", w.Next)
	}
	for _, twin := range w.SeeAlso {
		out.add("See also", "%s", twin)
	}
}
