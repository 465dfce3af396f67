package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/export"
	"github.com/sidecrawl/sidecrawl/internal/inspect/pagetext"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

func exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export DIR --out FILE",
		Short: "Write the pages' text as a dataset, or their records as one WARC file",
		Long: "export writes the latest capture of each page that answered 200. It leaves out whatever a block covers\n" +
			"and, from the text formats, the pages that their sites reserve from mining or from AI.",
		Example: "  sidecrawl export out --to parquet --out pages.parquet --unique --language en\n" +
			"  sidecrawl export out --to warc --out reports.warc.gz --type pdf",
		Args: cobra.ExactArgs(1),
	}
	var options export.Options
	flags := command.Flags()
	flags.Var(&options.Format, "to", "jsonl, parquet, wet or warc (default: by the file's name)")
	path := flags.String("out", "", "the file to write, compressed if it ends in .gz or .zst; - is standard output")
	flags.Var(&options.Text, "text", "main, the content without menus and footers, or all (default main, but all for wet)")
	languages := flags.StringSlice("language", nil, "only these languages, such as en,de")
	flags.BoolVar(&options.IncludeReserved, "include-reserved", false, "also write the text of pages that opt out")
	filterOf := pageFilterFlags(command, " (default 200)")
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		options.Format, err = exportFormat(options.Format, *path)
		if err == nil {
			options.Languages, err = languageCodes(*languages)
		}
		if err != nil {
			return usageError{err}
		}
		filter, done, err := filterOf()
		if err != nil {
			return err
		}
		defer done()
		options.Filter = filter
		options.Log = command.ErrOrStderr()
		summary, err := runExport(command, folder.Dir(args[0]), *path, options)
		if err != nil {
			return err
		}
		if summary.Pages == 0 && options.Filter.MinScore > 0 {
			fmt.Fprintln(command.ErrOrStderr(), nothingPassed(options.Filter))
		}
		return printSummary(command, *asJSON, summary, describeExport)
	}
	return command
}

func exportFormat(given export.Format, path string) (export.Format, error) {
	format := cmp.Or(given, export.FormatOf(path))
	switch {
	case path == "":
		return "", errors.New("name the file to write with --out")
	case format == "":
		return "", fmt.Errorf("the name %s does not tell the format; give --to jsonl, parquet, wet or warc", path)
	}
	return format, format.CheckName(path)
}

func languageCodes(typed []string) (codes []string, err error) {
	for _, tag := range typed {
		code, ok := pagetext.LanguageCode(tag)
		if !ok {
			return nil, fmt.Errorf("--language %q is not a code of ISO 639-1, such as en or de", tag)
		}
		codes = append(codes, code)
	}
	return codes, nil
}

// runExport moves the command's own output to standard error if the export takes its place.
func runExport(command *cobra.Command, dir folder.Dir, path string, options export.Options) (export.Summary, error) {
	if path != "-" {
		return export.ToFile(command.Context(), dir, path, options)
	}
	out := bufio.NewWriter(command.OutOrStdout())
	command.SetOut(command.ErrOrStderr())
	summary, err := export.Write(command.Context(), dir, out, path, options)
	if err != nil {
		return summary, err
	}
	return summary, out.Flush()
}

func describeExport(out listing.Facts, s export.Summary) {
	out.Add("Wrote", "%s: %s, %s", s.Path, api.Count(s.Pages, "page"), humanize.Bytes(uint64(s.Bytes)))
	if len(s.Languages) > 0 {
		out.Add("Languages", "%s", mostFirst(s.Languages))
	}
	for _, omission := range []struct {
		pages  int64
		reason string
	}{
		{s.Blocked, "that a block covers"},
		{s.Reserved, "reserved by the site (" + mostFirst(s.ReservedBy) + "); --include-reserved writes those"},
		{s.NotText, "in neither HTML nor plain text"},
		{s.Empty, "with no text"},
		{s.OtherLanguage, "in another language"},
	} {
		if omission.pages > 0 {
			out.Add("Left out", "%s %s", api.Count(omission.pages, "page"), omission.reason)
		}
	}
}

// mostFirst lists the ten greatest counts.
func mostFirst(counts map[string]int64) string {
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	names = names[:min(len(names), 10)]
	for i, name := range names {
		names[i] = name + " " + humanize.Comma(counts[name])
	}
	return strings.Join(names, ", ")
}
