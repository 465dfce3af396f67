package textfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Weighted is an entry and the number beside it, which is finite and not negative.
type Weighted[T any] struct {
	Value  T
	Weight float64
}

// ReadWeights returns the rows of a table of entries and numbers, such as URLs and
// their clicks, in the file's order. It takes the tables that [ReadList] does. The
// columns may come in either order, and among others if a header names them.
func ReadWeights[T any](path string, parse func(string) (T, error)) ([]Weighted[T], error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	t, err := findTable(path, text, accepts(parse), true)
	if err != nil {
		return nil, err
	}
	if len(t.sample) == 0 {
		return nil, fmt.Errorf("%s holds no URLs with numbers", path)
	}
	column, err := t.weightColumn()
	if err != nil {
		return nil, err
	}
	var numbers []row
	values, err := readEntries(t, parse, func(r row) { numbers = append(numbers, row{line: r.line, cells: []string{r.cell(column)}}) })
	if err != nil {
		return nil, err
	}
	weights, err := t.readNumbers(numbers)
	if err != nil {
		return nil, err
	}
	weighted := make([]Weighted[T], len(values))
	for i, value := range values {
		weighted[i] = Weighted[T]{value, weights[i]}
	}
	return weighted, nil
}

func (t *table) weightColumn() (int, error) {
	var columns []int
	for i := range t.width {
		if slices.ContainsFunc(t.sample, func(r row) bool { return isNumber(r.cell(i)) }) {
			columns = append(columns, i)
		}
	}
	if len(columns) == 0 {
		return 0, t.errorAt(t.sample[0], errors.New("each row needs a URL and a number, divided alike by a comma, semicolon, tab or space"))
	}
	column, ok := t.best(columns, weightRank)
	if !ok {
		return 0, t.errorAt(t.sample[0], errors.New(`more than one column holds numbers; head the right one "weight"`))
	}
	return column, nil
}

// weightRank says how surely a header's cell names the column of weights; 0 is not at all.
func weightRank(name string) int {
	for i, word := range slices.Backward([]string{"score", "count", "hits", "visits", "views", "clicks", "weight"}) {
		if strings.Contains(strings.ToLower(name), word) {
			return 1 + i
		}
	}
	return 0
}

// readNumbers reads a column with the decimal mark that fits all of it. Where both do
// and they differ, as for 1.234, only a comma between the cells settles it.
func (t *table) readNumbers(column []row) ([]float64, error) {
	read := func(decimal, group string) (numbers []float64) {
		for _, r := range column {
			n, ok := parseNumber(r.cell(0), decimal, group)
			if !ok {
				break
			}
			numbers = append(numbers, n)
		}
		return numbers
	}
	point, comma := read(".", ","), read(",", ".")
	switch n := max(len(point), len(comma)); {
	case n < len(column):
		return nil, t.errorAt(column[n], fmt.Errorf("%.100q is not a number of 0 or more, written like those above it", column[n].cell(0)))
	case len(point) < n:
		return comma, nil
	case len(comma) < n || t.separator == ',':
		return point, nil
	}
	for i, r := range column {
		if point[i] != comma[i] {
			return nil, t.errorAt(r, fmt.Errorf("%q could be %v or %v; save the numbers without thousands separators, or with other than three decimals", r.cell(0), point[i], comma[i]))
		}
	}
	return point, nil
}

func isNumber(cell string) bool {
	_, withPoint := parseNumber(cell, ".", ",")
	_, withComma := parseNumber(cell, ",", ".")
	return withPoint || withComma
}

// parseNumber reads a number as a spreadsheet shows it: 1,234.5 or 1 234,5 or 12% or 1E+06.
func parseNumber(cell, decimal, group string) (float64, bool) {
	cell, isPercent := strings.CutSuffix(cell, "%")
	whole, fraction, hasFraction := strings.Cut(strings.TrimSpace(cell), decimal)
	groups := strings.FieldsFunc(whole, func(c rune) bool { return isBlank(c) || strings.ContainsRune(group+"'’", c) })
	for i, digits := range groups {
		if digits != whole && (len(groups) == 1 || i == 0 && (len(digits) > 3 || digits[0] == '0') || i > 0 && len(digits) != 3) {
			return 0, false
		}
	}
	plain := strings.Join(groups, "")
	if hasFraction {
		plain += "." + fraction
	}
	n, err := strconv.ParseFloat(plain, 64)
	if isPercent {
		n /= 100
	}
	return n, err == nil && n >= 0 && !math.IsInf(n, 0)
}
