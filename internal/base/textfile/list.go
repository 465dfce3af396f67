package textfile

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// ReadList returns the entries of a list: one a line, one column of a table, or one field
// of JSON objects. Blank lines, comments, titles and a header are passed over. An error
// names its line.
func ReadList[T any](path string, parse func(string) (T, error)) ([]T, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	if holdsObjects(text) {
		return readObjects(path, text, parse)
	}
	t, err := findTable(path, text, accepts(parse), false)
	if err != nil {
		return nil, err
	}
	return readEntries(t, parse, func(row) {})
}

func accepts[T any](parse func(string) (T, error)) func(string) bool {
	return func(cell string) bool {
		_, err := parse(cell)
		return err == nil
	}
}

// readEntries parses the table's column of entries, and shows seen each row that had one.
func readEntries[T any](t *table, parse func(string) (T, error), seen func(row)) ([]T, error) {
	var entries []T
	for r := range t.body() {
		if r.err != nil {
			return nil, t.errorAt(r, r.err)
		}
		if len(r.filled()) > t.width {
			return nil, t.errorAt(r, errors.New("this row has more cells than the first; put quotes around a cell that holds the separator"))
		}
		if len(r.cells) <= t.column {
			return nil, t.errorAt(r, errors.New("this row ends before the column of entries; put quotes around a cell that holds #"))
		}
		cell := r.cell(t.column)
		if cell == "" && !slices.ContainsFunc(r.cells, resemblesEntry) {
			continue
		}
		if !utf8.ValidString(cell) {
			return nil, t.errorAt(r, fmt.Errorf("%.100q is not UTF-8; save the file as UTF-8", cell))
		}
		entry, err := parse(cell)
		if err != nil {
			return nil, t.errorAt(r, fmt.Errorf("%w; if the line is no entry, start it with #", err))
		}
		entries = append(entries, entry)
		seen(r)
	}
	return entries, nil
}
