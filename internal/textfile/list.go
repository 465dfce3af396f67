package textfile

import (
	"fmt"
	"strings"
)

// ReadList returns the entries of a list, one a line, less blank lines and comments.
func ReadList[T any](path string, parse func(string) (T, error)) ([]T, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	var entries []T
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		entry, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
