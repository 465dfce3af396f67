package main

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/archive/handoff"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{Use: "status DIR", Short: "Say how far a crawl is, what limits it, and when it will end", Args: cobra.ExactArgs(1)}
	asJSON := jsonFlag(command)
	top := command.Flags().Uint("top", 5, "list up to `N` traps and N mirrors")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		client := api.NewClient(folder.Dir(args[0]))
		s := fullStatus{}
		if s.Overview, err = client.Overview(command.Context()); err != nil {
			return err
		}
		if s.Traps+s.Mirrors > 0 {
			if s.Findings, err = client.Findings(command.Context(), int(*top)); err != nil {
				return err
			}
		}
		if s.OnWARC, err = handoff.ReadStatus(folder.Dir(args[0])); err != nil {
			return err
		}
		return printSummary(command, *asJSON, s, func(out listing.Facts, s fullStatus) {
			describeStatus(out, s.Status)
			describeOutlook(out, s.Overview)
			describeHandoff(out, s.OnWARC)
			describeFindings(out, args[0], s.Findings)
		})
	}
	return command
}

type fullStatus struct {
	api.Overview
	api.Findings
	OnWARC *handoff.Status `json:"on_warc,omitempty"`
}

func describeHandoff(out listing.Facts, s *handoff.Status) {
	if s == nil {
		return
	}
	out.Add("On WARC", "%s done, %d waiting", api.Count(int64(s.Done), "file"), s.Waiting)
	if f := s.Failure; f != nil {
		out.Add("", "failed at %s on %s: %s", api.Stamp(f.Time), f.File, f.Error)
	}
}

func describeFindings(out listing.Facts, dir string, f api.Findings) {
	for _, t := range f.Stopped {
		label := "Trap"
		if t.Allowed {
			label = "Allowed"
		}
		out.Add(label, "%s, by %s: %s kept out, such as %s", shellWord(t.Name), t.Rule, api.Count(t.URLs, "URL"), t.Samples[0])
	}
	if i := slices.IndexFunc(f.Stopped, func(t trap.Trap) bool { return !t.Allowed }); i >= 0 {
		out.Add("", "to crawl one all the same: sidecrawl control %s allow %s", shellWord(dir), shellWord(f.Stopped[i].Name))
	}
	for _, m := range f.Copies {
		out.Add("Mirror", "%s copies %s: %s alike in content, %d of them in path, %d in links too", m.Copy, m.Original, api.Count(m.SameContent, "page"), m.SamePath, m.SameLinks)
	}
}

// shellWord quotes crawled text so that it can be pasted into a command.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func describeOutlook(out listing.Facts, o api.Overview) {
	if o.Limit != nil {
		out.Add("Limited by", "%s: %s", o.Limit.Cause, o.Limit.Detail)
	}
	if forecast := o.Forecast(); forecast != "" {
		out.Add("Time left", "%s", forecast)
	}
	label := "Last hosts"
	for _, h := range o.LastHosts {
		out.Add(label, "%s in %s: %s queued, limited by %s", h.Name, api.Span(h.SecondsLeft), humanize.Comma(h.Queued), h.LimitedBy)
		label = ""
	}
	if parking := o.Parking(); parking != "" {
		out.Add("Parked", "%s", parking)
	}
	if remedy := o.Remedy(); remedy != "" {
		out.Add("To go on", "%s", remedy)
	}
}

func describeStatus(out listing.Facts, s api.Status) {
	if s.State == api.Running {
		out.Add("State", "running for %s", api.Span(s.ElapsedSeconds))
	} else {
		out.Add("State", "%s after %s", s.State, api.Span(s.ElapsedSeconds))
	}
	out.Add("Pages", "%s on %s, %.1f a second", humanize.Comma(s.Pages), api.Count(s.Hosts, "host"), s.PagesPerSecond)
	out.Add("URLs", "%s discovered from %s, %s queued", humanize.Comma(s.Discovered), api.Count(s.Seeds, "seed"), humanize.Comma(s.Queued))
	out.Add("Of those", "%s fetched, %s owed, %s failed for good, %s truncated, %s guarded",
		humanize.Comma(s.Fetched), humanize.Comma(s.Owed), humanize.Comma(s.Failed), humanize.Comma(s.Truncated), humanize.Comma(s.Guarded))
	listing.AddCounts(out, "Owed after", s.OwedBy)
	listing.AddCounts(out, "Failed of", s.FailedBy)
	describePageless(out, s.Gaps)
	out.Add("Requests", "%s, %s received, %s of WARC", humanize.Comma(s.Requests), humanize.Bytes(uint64(s.Bytes)), humanize.Bytes(uint64(s.Archived)))
	listing.AddCounts(out, "Statuses", s.Statuses)
	listing.AddCounts(out, "Failures", s.Failures)
	listing.AddCounts(out, "Skipped", s.Skipped)
	if s.Known != nil {
		out.Add("Known", "%s", s.Known)
	}
	out.Add("Coverage", "%s of URLs, %s of their importance; %s fresh", api.Percent(s.Coverage), api.Percent(s.Importance), api.Percent(s.Freshness))
	if s.Harvest != nil {
		out.Add("Harvest", "%s of pages are on the topic, by the crawler's own scores", api.Percent(*s.Harvest))
	}
	if len(s.Keywords) > 0 {
		out.Add("Keywords", "%s", strings.Join(s.Keywords, ", "))
	}
	if s.Duplicates+s.NearDuplicates+s.Traps+s.Mirrors > 0 {
		out.Add("Repeats", "%s, %s, %s, %s", api.Count(s.Duplicates, "duplicate"), api.Count(s.NearDuplicates, "near-duplicate"), api.Count(s.Traps, "trap"), api.Count(s.Mirrors, "mirror"))
	}
	if p := s.Refresh; p != nil {
		out.Add("Refresh", "pass %d: %d new, %d changed, %d unchanged, %d gone, %d newly disallowed, %d failed", p.Number, p.New, p.Changed, p.Unchanged, p.Gone, p.Disallowed, p.Failed)
	}
	for _, w := range s.Workers {
		out.Add("Worker", "%s", w)
	}
}

func describePageless(out listing.Facts, g api.Gaps) {
	const named = 5
	label := "No page"
	for _, seed := range g.FirstPageless[:min(len(g.FirstPageless), named)] {
		out.Add(label, "%s", seed)
		label = ""
	}
	if g.PagelessSeeds > named {
		out.Add("", "and %s, which report.html lists", api.Count(g.PagelessSeeds-named, "more seed"))
	}
}
