package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// auditedHostsShown bounds the hosts that are printed. JSON has them all.
const auditedHostsShown = 20

func auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit DIR [HOST|DOMAIN|IP]",
		Short: "Recompute from the archive how a site was treated",
		Long: "audit reports the requests to a host and all hosts under it, to an address, or to everyone, and\n" +
			"holds them against the delays promised and the robots.txt in force. It exits 1 on any breach.",
		Example: "  sidecrawl audit out example.org --from 2026-03-01 --to 2026-03-02\n  sidecrawl audit out 192.0.2.7 --requests -o csv",
		Args:    cobra.RangeArgs(1, 2),
	}
	var from, to moment
	command.Flags().Var(&from, "from", "leave out requests before this day, minute or second")
	command.Flags().Var(&to, "to", "leave out requests after this day, minute or second")
	asList := command.Flags().Bool("requests", false, "list every request instead")
	asJSON := jsonFlag(command)
	format := formatFlag(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		q := audit.Query{From: from.start, To: to.end}
		switch {
		case !q.To.IsZero() && !q.To.After(q.From):
			err = errors.New("--to is before --from")
		case command.Flags().Changed("output") && !*asList:
			err = errors.New("-o is for the listing that --requests prints")
		case len(args) > 1:
			q.Subject, err = audit.ParseSubject(args[1])
		}
		if err != nil {
			return usageError{err}
		}
		var report audit.Report
		if *asList {
			if *asJSON {
				*format = listing.JSON
			}
			report, err = listRequests(command, folder.Dir(args[0]), q, *format)
		} else if report, err = audit.Run(command.Context(), folder.Dir(args[0]), q, command.ErrOrStderr()); err == nil {
			err = printSummary(command, *asJSON, report, describeAudit)
		}
		switch {
		case err != nil:
			return err
		case report.BreachCount > 0:
			return fmt.Errorf("the archive shows %s", english.Plural(int(report.BreachCount), "breach", "breaches"))
		case len(report.Unread) > 0:
			return fmt.Errorf("the audit is incomplete: %s", report.Unread[0])
		}
		return nil
	}
	return command
}

func listRequests(command *cobra.Command, dir folder.Dir, q audit.Query, format listing.Format) (audit.Report, error) {
	var failed error
	out := listing.NewWriter[audit.Line](command.OutOrStdout(), format)
	q.Each = func(line audit.Line) {
		if failed == nil {
			failed = out.Write(line)
		}
	}
	report, err := audit.Run(command.Context(), dir, q, command.ErrOrStderr())
	if err != nil {
		return report, err
	}
	return report, cmp.Or(failed, out.Close())
}

func describeAudit(out lines, r audit.Report) {
	out.add("Audit of", "%s", cmp.Or(r.Subject, "the whole crawl"))
	if !r.From.IsZero() {
		out.add("From", "%s", api.Stamp(r.From))
	}
	if !r.To.IsZero() {
		out.add("Before", "%s", api.Stamp(r.To))
	}
	if r.Requests == 0 {
		out.add("Requests", "none")
	} else {
		describeTraffic(out, r)
	}
	for _, c := range r.Commands {
		what := c.Action + " " + c.Target
		if c.Action == "slow" {
			what += " to " + auditedPause(c.Delay)
		}
		out.add("Operator", "%s, at %s", what, api.Stamp(c.Time))
	}
	for _, b := range r.Breaches {
		out.add("Breach", "%s: %s at %s", b.Rule, b.URL, api.Stamp(b.Time))
		out.add("", "  %s (%s, offset %d)", b.Detail, b.File, b.Offset)
	}
	for _, problem := range r.Unread {
		out.add("Incomplete", "%s", problem)
	}
	switch {
	case r.BreachCount > 0:
		describeCounts(out, "Breaches", r.Broken)
	case len(r.Unread) > 0:
		out.add("Breaches", "none in what could be read")
	default:
		out.add("Breaches", "none")
	}
	describeRobotsFiles(out, r.Robots)
}

func describeTraffic(out lines, r audit.Report) {
	out.add("Requests", "%s to %s, from %s to %s", humanize.Comma(r.Requests), api.Count(r.HostCount, "host"), api.Stamp(r.First), api.Stamp(r.Last))
	out.add("Received", "%s", humanize.Bytes(uint64(r.Bytes)))
	describeCounts(out, "Purposes", r.Purposes)
	describeCounts(out, "Statuses", r.Statuses)
	if r.Unanswered > 0 {
		out.add("Unanswered", "%s", humanize.Comma(r.Unanswered))
	}
	if r.LeastGap != nil {
		out.add("Gaps", "least %s, median %s, from an answer's end to the next request to that host", auditedPause(*r.LeastGap), auditedPause(*r.MedianGap))
	}
	out.add("Busiest minute", "%s from %s", api.Count(r.BusiestMinute.Requests, "request"), api.Stamp(r.BusiestMinute.Start))
	for _, agent := range r.UserAgents {
		out.add("User agent", "%s", agent)
	}
	for _, p := range r.Promises {
		out.add("Promised", "%s a host, %s an address, and %g times an answer's duration, since %s", auditedPause(p.HostDelay), auditedPause(p.IPDelay), p.LatencyFactor, api.Stamp(p.Since))
	}
	if len(r.Promises) == 0 {
		out.add("Promised", "unknown, as this folder has no state; only what the servers asked for is checked")
	}
	hosts := slices.SortedStableFunc(slices.Values(r.Hosts), func(a, b audit.Host) int { return cmp.Compare(b.Requests, a.Requests) })
	for _, h := range hosts[:min(len(hosts), auditedHostsShown)] {
		where := h.Host
		if len(h.Addresses) > 0 {
			where += " at " + strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Addresses), "[]"), " ", ", ")
		}
		out.add("Host", "%s: %s, %s", where, api.Count(h.Requests, "request"), humanize.Bytes(uint64(h.Bytes)))
	}
	if len(hosts) > auditedHostsShown {
		out.add("", "and %d more, which --json lists", len(hosts)-auditedHostsShown)
	}
}

func describeRobotsFiles(out lines, all []audit.Robots) {
	shown := map[string]bool{}
	for _, r := range all {
		period := "from " + api.Stamp(r.Since)
		if !r.Until.IsZero() {
			period += " to " + api.Stamp(r.Until)
		}
		out.add("robots.txt", "%s, %s (%s)", r.Origin, period, api.Count(int64(r.Reads), "request"))
		if string(r.URL) != r.Origin+"/robots.txt" {
			out.add("", "  redirected to %s", r.URL)
		}
		switch {
		case r.Failed && r.Status == 0:
			out.add("", "  no answer: earlier rules stood, and without any nothing was allowed")
		case r.Failed:
			out.add("", "  status %d, unusable: earlier rules stood, and without any nothing was allowed", r.Status)
		case r.Text == "":
			out.add("", "  status %d and no rules: everything was allowed", r.Status)
		case shown[r.Text]:
			out.add("", "  the same text as one above")
		default:
			shown[r.Text] = true
			for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(r.Text)) {
				out.add("", "  | %s", strings.TrimSuffix(line, "\n"))
			}
		}
	}
}

// auditedPause keeps the milliseconds that api.Span would round away.
func auditedPause(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
}
