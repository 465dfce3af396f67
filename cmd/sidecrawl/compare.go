package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/compare"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare OURS THEIRS",
		Short: "Show what one graph has that another lacks",
		Long: "Join two graphs by name, usually a crawl and a Common Crawl release, and count the hosts and\n" +
			"edges that both have and that are new in OURS. The larger graph is streamed.\n\n" + aboutGraphs,
		Example: "  sidecrawl compare out latest --quick\n  sidecrawl compare out latest --out comparison",
		Args:    cobra.ExactArgs(2),
	}
	asJSON := jsonFlag(command)
	options := graphFlags(command)
	o := compare.Options{Format: listing.CSV}
	command.Flags().BoolVar(&o.Quick, "quick", false, "compare hosts and ranks only, without reading edges")
	command.Flags().StringVar(&o.Out, "out", "", "a folder for the HTML report, the lists, and the new hosts as a seed file")
	command.Flags().VarP(&o.Format, "output", "o", "of the lists: table, json, jsonl, csv or parquet")
	command.Flags().Var(&o.Naming, "naming", "exact, keep-www or strip-www (default: by the release's id)")
	command.RunE = func(command *cobra.Command, args []string) error {
		open, err := options(args)
		if err != nil {
			return err
		}
		open.SkipEdges, o.Log = o.Quick, command.ErrOrStderr()
		// Theirs comes first: a mistake in it then shows before a crawl is sorted, and its level can be ours.
		theirs, err := graphfile.Open(command.Context(), args[1], open)
		if err != nil {
			return err
		}
		defer theirs.Close()
		if theirs.Level != release.Host {
			open.Level = cmp.Or(open.Level, theirs.Level)
		}
		ours, err := graphfile.Open(command.Context(), args[0], open)
		if err != nil {
			return err
		}
		defer ours.Close()
		result, err := compare.Run(command.Context(), ours, theirs, o)
		if err != nil {
			return err
		}
		return printSummary(command, *asJSON, result, describeComparison)
	}
	return command
}

func describeComparison(out listing.Facts, r compare.Result) {
	comma := humanize.Comma
	out.Add("Compared", "%s with %s, by %s (naming: %s)", r.Ours.Graph, r.Theirs.Graph, r.Level, r.Naming)
	for _, s := range []compare.Side{r.Ours, r.Theirs} {
		if s.Folded.Count > 0 {
			out.Add("Folded", "www. from %s in %s: %s", comma(s.Folded.Count), s.Graph, examplesOf(s.Folded))
		}
		if s.Dropped.Count > 0 {
			out.Add("Dropped", "%s in %s that no release can hold: %s", comma(s.Dropped.Count), s.Graph, examplesOf(s.Dropped))
		}
	}
	out.Add(strings.ToUpper(string(r.Level[:1]))+string(r.Level[1:])+"s", "%s in both, %s new; theirs has %s; Jaccard %.3g",
		comma(r.Hosts.Both), comma(r.Hosts.New), comma(r.Hosts.Theirs), r.Hosts.Jaccard)
	if n := r.NewHosts; n != nil && r.Hosts.New > 0 {
		out.Add("Of the new", "%s gave a page, %s failed, %s only linked", comma(n.WithPages), comma(n.Failed), comma(n.Linked))
	}
	if e := r.Edges; e != nil {
		out.Add("Edges", "%s in both, %s new, %s missing from what we crawled; theirs has %s; Jaccard %.3g", comma(e.Both), comma(e.New), comma(e.Missing), comma(e.Theirs), e.Jaccard)
	}
	if r.Ranks != nil && r.Ranks.Shared > 0 {
		describeAgreement(out, "Harmonic", r.Ranks.Harmonic, r.Ranks.Shared)
		describeAgreement(out, "PageRank", r.Ranks.PageRank, r.Ranks.Shared)
		describeMovers(out, "Higher", r.Ranks.Risers)
		describeMovers(out, "Lower", r.Ranks.Fallers)
	}
	for _, note := range r.Notes {
		out.Add("Note", "%s", note)
	}
	for _, file := range r.Files {
		out.Add("Wrote", "%s", file)
	}
	if len(r.Files) == 0 {
		out.Add("More", "--out DIR writes a report, the lists and a seed file")
	}
}

func examplesOf(names compare.Names) string {
	if names.Count > int64(len(names.Examples)) {
		return strings.Join(names.Examples, ", ") + ", …"
	}
	return strings.Join(names.Examples, ", ")
}

func describeAgreement(out listing.Facts, label string, a compare.Agreement, shared int64) {
	var tops []string
	for _, top := range a.Top {
		if top.Both < shared || len(tops) == 0 { // a list that holds them all says nothing
			tops = append(tops, fmt.Sprintf("%d of the top %d", top.Both, top.K))
		}
	}
	out.Add(label, "Spearman %s; shared: %s", compare.FormatCorrelation(a.Spearman), strings.Join(tops, ", "))
}

func describeMovers(out listing.Facts, label string, movers []compare.Mover) {
	for _, m := range movers[:min(3, len(movers))] {
		out.Add(label, "%s: place %.0f in ours, %.0f in theirs", m.Host, m.Ours, m.Theirs)
	}
}
