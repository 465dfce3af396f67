package textfile

import (
	"encoding/csv"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Separators that are not one character between cells.
const (
	unseparated = 0   // a line is one cell
	spaces      = ' ' // any run of white space
	aligned     = -1  // columns padded with spaces, as in a table printed for people
)

// row is a line of a list, or a record of a spreadsheet. Its cells are trimmed, and not all empty.
type row struct {
	line  int
	cells []string
	err   error
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// filled returns the cells up to the last that is not empty.
func (r row) filled() []string {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return r.cells[:n]
}

// uncomment returns text without comments or white space at the ends of lines. A comment
// starts with # at the start of a line or, outside quotes, after white space.
// "/page#part" holds none.
func uncomment(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(strings.TrimLeftFunc(line, isBlank), "#"); ok && !isFormulaError(rest) {
			line = ""
		}
		quoted := false
		for i := 1; i < len(line); i++ {
			quoted = quoted != (line[i-1] == '"')
			if line[i] == '#' && !quoted && (line[i-1] == ' ' || line[i-1] == '\t') && isRemark(line[i+1:]) {
				line = line[:i]
			}
		}
		out.WriteString(strings.TrimRightFunc(line, isBlank))
		out.WriteByte('\n')
	}
	return out.String()
}

// isRemark reports whether what follows a # inside a line is a comment, as in "our #1 site" it is not.
func isRemark(rest string) bool {
	return (rest == "" || rest[0] < '0' || rest[0] > '9') && !isFormulaError(rest)
}

// isFormulaError reports whether what follows a # is a spreadsheet's word for a failed
// formula, such as #N/A, #DIV/0! or #NAME?. Its row may hold an entry all the same.
func isFormulaError(rest string) bool {
	after := strings.TrimLeft(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0")
	switch word := rest[:len(rest)-len(after)]; word {
	case "N/A", "N/D", "N/B", "NV":
		return true
	default:
		return word != "" && (strings.HasPrefix(after, "!") || strings.HasPrefix(after, "?")) && (len(after) == 1 || strings.ContainsAny(after[1:2], ",;\t"))
	}
}

// isBlank includes the invisible characters that come along when text is copied or files are joined.
func isBlank(c rune) bool { return unicode.IsSpace(c) || c == '\uFEFF' || c == '\u200B' }

// rows yields the rows of uncommented text. A row with an error is the last.
func rows(text string, separator rune) iter.Seq[row] {
	split := records
	switch separator {
	case unseparated, spaces:
		split = lines
	case aligned:
		split = columns
	}
	return func(yield func(row) bool) {
		for r := range split(text, separator) {
			for i, cell := range r.cells {
				r.cells[i] = strings.TrimFunc(cell, isBlank)
			}
			if (r.err != nil || len(r.filled()) > 0) && !yield(r) {
				return
			}
		}
	}
}

func lines(text string, separator rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			cells := []string{unquote(strings.TrimFunc(line, isBlank))}
			if separator == spaces {
				cells = strings.Fields(line)
			}
			if !yield(row{line: number, cells: cells}) {
				return
			}
		}
	}
}

// columns cuts each line where two spaces or more stand. An empty cell cannot be seen, and
// would move those after it, so a line with fewer cells than one above keeps only its first.
func columns(text string, _ rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		width := 0
		for r := range lines(text, unseparated) {
			r.cells = slices.DeleteFunc(strings.Split(r.cells[0], "  "), func(cell string) bool { return cell == "" })
			width = max(width, len(r.cells))
			if len(r.cells) > 0 && len(r.cells) < width {
				r.cells = append(r.cells[:1], "")
			}
			if !yield(r) {
				return
			}
		}
	}
}

func unquote(cell string) string {
	if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
	}
	return cell
}

func records(text string, separator rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.TrimLeadingSpace = separator != '\t'
		for {
			cells, err := reader.Read()
			if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(row{line: malformed.StartLine, err: malformed.Err})
			}
			if err != nil {
				return
			}
			if line, _ := reader.FieldPos(0); !yield(row{line: line, cells: cells}) {
				return
			}
		}
	}
}
