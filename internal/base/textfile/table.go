package textfile

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// sampleRows is how many rows are looked at to learn a file's layout.
const sampleRows = 200

// table is a file and its layout. A plain list is a table of one column.
//
// URLs may hold commas and semicolons, so neither is taken for a separator without
// evidence: every row has it, and there is a header or a line that is no entry whole.
type table struct {
	path, text string
	separator  rune
	header     row   // the last row before the entries, if any
	sample     []row // the first rows of entries
	width      int
	column     int // of the entries
}

// findTable finds the layout of a file whose entries isEntry accepts. With hasColumns it cannot be a plain list.
func findTable(path, text string, isEntry func(string) bool, hasColumns bool) (*table, error) {
	text = uncomment(text)
	plain := split(path, text, unseparated)
	var headless *table
	for _, separator := range []rune{'\t', ';', ',', spaces, aligned} {
		t := split(path, text, separator)
		switch {
		case !t.isColumnar(isEntry):
		case len(t.header.cells) > 1 && len(t.header.cells) >= len(t.sample[0].filled()):
			return t, t.chooseColumn(isEntry)
		case headless == nil:
			headless = t
		}
	}
	isBroken := func(r row) bool { return !isEntry(r.cell(0)) || strings.ContainsFunc(r.cell(0), unicode.IsSpace) }
	switch {
	case headless == nil:
		return plain, nil
	case hasColumns || len(plain.sample) == 0 || slices.ContainsFunc(plain.sample, isBroken):
		return headless, headless.chooseColumn(isEntry)
	case entryRank(plain.header.cell(0)) > 0:
		return plain, nil
	}
	return nil, plain.errorAt(plain.sample[0], fmt.Errorf(
		`%q may divide columns or be part of each entry; add a first row that names the columns, such as "url"`, headless.separator))
}

// split finds where the entries start if cells are divided by separator. A title that
// mentions a host, as "- example.com" does, is one only if a plain heading follows it.
func split(path, text string, separator rune) *table {
	t := &table{path: path, text: text, separator: separator, width: 1}
	aboveEntries := true
	for r := range rows(text, separator) {
		aboveEntries = aboveEntries && isHeading(r) && !heads(t.header, r)
		if aboveEntries && !mentionsEntry(r) {
			t.header, t.sample = r, nil
			continue
		}
		t.sample = append(t.sample, r)
		if len(t.sample) == sampleRows {
			break
		}
	}
	return t
}

// isHeading reports whether a row above the entries is a title or header. In doubt it
// is not, so that a mistyped first entry is reported and not lost.
func isHeading(r row) bool {
	if r.err != nil || slices.ContainsFunc(r.cells, resemblesEntry) {
		return false
	}
	first := r.cells[0]
	isName := entryRank(first) > 0 && !strings.ContainsAny(first, `*^$\|=?/`) // and no pattern, such as page=\d+
	return len(r.cells) > 1 || strings.ContainsFunc(first, unicode.IsSpace) || isName || strings.HasPrefix(first, "sep=")
}

// heads reports whether a row is the header of the next, and no title above it: it names
// the column of entries more surely.
func heads(upper, lower row) bool {
	surest := func(r row) (rank int) {
		for _, name := range r.cells {
			rank = max(rank, entryRank(name))
		}
		return rank
	}
	return len(upper.filled()) > 1 && surest(upper) > surest(lower)
}

// mentionsEntry reports whether any word of a row's only cell resembles an entry.
func mentionsEntry(r row) bool {
	return len(r.filled()) == 1 && slices.ContainsFunc(strings.Fields(r.cells[0]), resemblesEntry)
}

// resemblesEntry reports whether a cell starts with something like a host, URL, address or pattern.
func resemblesEntry(cell string) bool {
	word, _, _ := strings.Cut(cell, " ")
	if word == "" {
		return false
	}
	for _, after := range strings.Split(strings.ReplaceAll(word, "。", "."), ".")[1:] {
		if strings.IndexFunc(after, unicode.IsLetter) == 0 && strings.Trim(after, "eE+-0123456789") != "" {
			return true
		}
	}
	return strings.Count(word, ".") >= 3 || strings.Contains(word, "://") || strings.Contains(word, "::") ||
		strings.ContainsAny(word[:1], `/?\^`) || strings.HasPrefix(word, "localhost")
}

// entryRank says how surely a header's cell names the column of entries; 0 is not at all.
func entryRank(name string) int {
	name = strings.ToLower(name)
	words := []string{"list", "name", "target", "pattern", "link", "page", "site", "address", "host", "domain", "seed", "uri", "url"}
	if i := slices.Index(words, strings.TrimSuffix(name, "s")); i >= 0 {
		return 1 + len(words) + i
	}
	for i, word := range slices.Backward(words) {
		if strings.Contains(name, word) {
			return 1 + i
		}
	}
	return 0
}

// isColumnar reports whether the separator really divides the sample into columns.
func (t *table) isColumnar(isEntry func(string) bool) bool {
	if len(t.sample) == 0 || len(t.entryColumns(isEntry)) == 0 {
		return false
	}
	if t.separator == spaces { // only numbers stand beside an entry, or any sentence would be a row
		return !slices.ContainsFunc(t.sample, func(r row) bool { return len(r.cells) != 2 || !slices.ContainsFunc(r.cells, isNumber) })
	}
	namesEntries := slices.ContainsFunc(t.header.cells, func(name string) bool { return entryRank(name) > 0 })
	isHeaded := namesEntries && len(t.header.cells) > 1 && len(t.sample[0].cells) > 1
	if t.separator == aligned {
		return isHeaded
	}
	return isHeaded || !slices.ContainsFunc(t.sample, func(r row) bool { return r.err == nil && len(r.cells) < 2 })
}

// entryColumns returns the columns that hold an entry in the first row that has any.
func (t *table) entryColumns(isEntry func(string) bool) (columns []int) {
	for _, r := range t.sample {
		for i, cell := range r.cells {
			if resemblesEntry(cell) && isEntry(cell) {
				columns = append(columns, i)
			}
		}
		if len(columns) > 0 {
			break
		}
	}
	return columns
}

func (t *table) chooseColumn(isEntry func(string) bool) error {
	t.width = max(len(t.header.cells), len(t.sample[0].cells))
	var ok bool
	t.column, ok = t.best(t.entryColumns(isEntry), entryRank)
	if !ok {
		return t.errorAt(t.sample[0], errors.New(`more than one column could hold the entries; put one entry on each line, or head the right column "url"`))
	}
	return nil
}

// best returns the only column, or the one whose name ranks above the others'.
func (t *table) best(columns []int, rank func(name string) int) (column int, ok bool) {
	slices.SortFunc(columns, func(a, b int) int { return rank(t.header.cell(b)) - rank(t.header.cell(a)) })
	return columns[0], len(columns) == 1 || rank(t.header.cell(columns[0])) > rank(t.header.cell(columns[1]))
}

// body yields the rows of entries. Files that were joined repeat their header.
func (t *table) body() iter.Seq[row] {
	return func(yield func(row) bool) {
		for r := range rows(t.text, t.separator) {
			if r.line > t.header.line && (r.err != nil || !slices.Equal(r.cells, t.header.cells)) && !yield(r) {
				return
			}
		}
	}
}

func (t *table) errorAt(r row, err error) error { return fmt.Errorf("%s:%d: %w", t.path, r.line, err) }
