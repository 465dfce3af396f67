package listing

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// Facts prints labels and values in two columns.
type Facts struct{ W io.Writer }

// Add prints a line whose value may hold crawled text.
func (f Facts) Add(label, format string, args ...any) {
	fmt.Fprintf(f.W, "%s\t%s\n", label, Printable(fmt.Sprintf(format, args...)))
}

// WriteFacts writes what describe says of a subject, with its columns aligned.
func WriteFacts[T any](w io.Writer, subject T, describe func(Facts, T)) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	describe(Facts{table}, subject)
	return table.Flush()
}

// AddCounts prints a line of counts in the order of their keys, if there are any.
func AddCounts[K cmp.Ordered](out Facts, label string, counts map[K]int64) {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%v: %s", key, humanize.Comma(counts[key])))
	}
	if len(parts) > 0 {
		out.Add(label, "%s", strings.Join(parts, ", "))
	}
}
