package textfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// holdsObjects reports whether text starts as JSON objects do, in an array or one a line.
// A bracket alone is no sign: it also starts an IPv6 address and a pattern.
func holdsObjects(text string) bool {
	rest := strings.TrimPrefix(strings.TrimSpace(text), "[")
	rest, isObject := strings.CutPrefix(strings.TrimSpace(rest), "{")
	return isObject && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// readObjects parses one field of each JSON object: the one whose name would head the
// column of entries.
func readObjects[T any](path, text string, parse func(string) (T, error)) ([]T, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	var entries []T
	var field string
	readOne := func() error {
		var object map[string]json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return err
		}
		if field == "" {
			field = entryField(object)
		}
		var typed string
		if json.Unmarshal(object[field], &typed) != nil {
			return fmt.Errorf("this object has no text under %q", field)
		}
		entry, err := parse(typed)
		entries = append(entries, entry)
		return err
	}
	for {
		var err error
		hasMore := decoder.More()
		rest := strings.TrimLeft(text[decoder.InputOffset():], ", \t\n")
		switch {
		case rest == "" && isClosed(text):
			return entries, nil
		case hasMore && !strings.HasPrefix(rest, "["):
			err = readOne()
		default:
			_, err = decoder.Token() // a bracket
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the JSON is cut short")
		}
		if err != nil {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
	}
}

func isClosed(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "[") == strings.HasSuffix(text, "]")
}

func entryField(object map[string]json.RawMessage) string {
	field, best := "url", 0
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if rank := entryRank(name); rank > best {
			field, best = name, rank
		}
	}
	return field
}
