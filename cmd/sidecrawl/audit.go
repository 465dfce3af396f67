package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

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
			err = printSummary(command, *asJSON, report, audit.Describe)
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
	q.Each = func(request audit.Request) {
		if failed == nil {
			failed = out.Write(request.Line)
		}
	}
	report, err := audit.Run(command.Context(), dir, q, command.ErrOrStderr())
	if err != nil {
		return report, err
	}
	return report, cmp.Or(failed, out.Close())
}
