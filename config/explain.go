package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

// maxComplaints about one table are enough to show that the file is no config.
const maxComplaints = 20

const backslashAdvice = `between double quotes a backslash starts an escape; put paths and patterns in single quotes, as in 'C:\data\seeds.txt'`

// explainSyntax adds to the library's message the line, and the likely remedy.
func (f file) explainSyntax(err error) error {
	malformed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	number, _ := malformed.Position()
	lines := strings.Split(f.text, "\n")
	line := strings.TrimSpace(lines[min(number, len(lines))-1])
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	switch {
	case !utf8.ValidString(line):
		problem = "this is not UTF-8; save the file as UTF-8"
	case strings.Contains(problem, "escape"):
		problem = backslashAdvice
	case strings.ContainsAny(line, "“”„‘’"):
		problem = `curly quotes are not TOML; type straight ones (")`
	case strings.Contains(line, "\u00a0"):
		problem = "this line holds a no-break space; type an ordinary one"
	case strings.Contains(problem, "already"):
		problem += "; give each table and key once"
	default:
		problem += `; a line is [table] or key = value, with values such as "text", "2s", 1000, true and ["a", "b"]`
	}
	if before, rest, isURL := strings.Cut(line, "://"); isURL && strings.Contains(rest, "@") { // a proxy's or a cluster's password
		line = before + "://…" + rest[strings.LastIndexByte(rest, '@'):]
	}
	if mayHoldSecret(lines[:min(number, len(lines))]) {
		line = "(not shown, since it may hold a secret)"
	}
	return fmt.Errorf("%s:%d: %s\n    %.200s", f.path, number, problem, line)
}

// mayHoldSecret reports whether the last of some lines sets a header, or stands in a table of them.
func mayHoldSecret(lines []string) bool {
	for i, line := range slices.Backward(lines) {
		isTableStart := strings.HasPrefix(strings.TrimSpace(line), "[")
		isLast := i == len(lines)-1
		if (isLast || isTableStart) && strings.Contains(strings.ToLower(line), "headers") {
			return true
		}
		if isTableStart {
			break
		}
	}
	return false
}

// checkTable reports unknown keys and values of the wrong type, and adds the keys to seen.
func (f file) checkTable(table map[string]any, prefix string, seen map[string]bool) error {
	var all []error
	types := maps.Collect(keys())
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key, value := prefix+strings.ToLower(name), table[name]
		want, known := types[key]
		inner, isInner := value.(map[string]any)
		switch {
		case len(all) == maxComplaints:
			return errors.Join(all...)
		case !known:
			all = append(all, fmt.Errorf("%s: unknown key %q%s", f.place(key), key, suggest(key)))
		case seen[key]:
			all = append(all, fmt.Errorf("%s: %s is given twice", f.place(key), key))
		case isInner && isTable(want):
			all = append(all, f.checkTable(inner, key+".", seen))
		default:
			if err := checkValue(value, want); err != nil {
				all = append(all, fmt.Errorf("%s: %s: %w", f.place(key), key, err))
			}
		}
		seen[key] = true
	}
	return errors.Join(all...)
}

func checkValue(value any, want reflect.Type) error {
	if unit, ok := reflect.New(want).Interface().(encoding.TextUnmarshaler); ok {
		return unit.UnmarshalText(fmt.Append(nil, value))
	}
	switch value := value.(type) {
	case string:
		if strings.ContainsFunc(value, unicode.IsControl) { // "C:\temp" is valid TOML, and holds a tab
			return errors.New(backslashAdvice)
		}
		if want.Kind() == reflect.String {
			return nil
		}
	case []any:
		if want.Kind() == reflect.Slice {
			for _, element := range value {
				if err := checkValue(element, want.Elem()); err != nil {
					return fmt.Errorf("each entry: %w", err)
				}
			}
			return nil
		}
	case map[string]any:
		if want.Kind() == reflect.String {
			return errors.New(`write text in quotes, or quote a name that has dots, as in [table."example.org"]`)
		}
		if want.Kind() == reflect.Map {
			for _, name := range slices.Sorted(maps.Keys(value)) {
				if err := checkValue(value[name], want.Elem()); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
			return nil
		}
	case int64:
		if zero := reflect.Zero(want); zero.CanInt() || zero.CanFloat() {
			return nil
		}
	case float64, bool:
		if want.Kind() == reflect.TypeOf(value).Kind() {
			return nil
		}
	}
	return errors.New("write " + describe(want))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false, without quotes"
	case reflect.Float64:
		return "a number, without quotes"
	case reflect.Slice:
		return `a list in brackets, such as ["a", "b"]`
	case reflect.Struct, reflect.Map:
		return "a table: its name in single brackets on a line, then its keys"
	}
	return "a whole number, without quotes, such as 1000"
}

// place returns path:line for a key, or the path alone if the key does not start a line.
func (f file) place(key string) string {
	table := ""
	for i, line := range strings.Split(strings.ToLower(f.text), "\n") {
		name, _, _ := strings.Cut(strings.TrimSpace(line), "=")
		if strings.HasPrefix(name, "[") {
			name, _, _ = strings.Cut(name, "]")
			name = strings.Trim(name, "[ \t")
			table = name + "."
		} else {
			name = table + strings.TrimSpace(name)
		}
		if name == key {
			return fmt.Sprintf("%s:%d", f.path, i+1)
		}
	}
	return f.path
}
