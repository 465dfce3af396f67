package ingest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// ErrNoArchive reports a selection that has nothing to select from.
var ErrNoArchive = errors.New("--segments, --files and --kind choose from a Common Crawl archive, such as CC-MAIN-2025-13, and no input is one")

// Selection chooses files of a Common Crawl archive. The zero value takes every WAT file.
type Selection struct {
	Kind     Kind
	Segments Segments
	Files    uint // in all, taken from the segments in turn; 0 for no limit
}

// Kind names one of an archive's lists of files. It can be a command-line flag.
type Kind string

func (k *Kind) String() string { return string(*k) }

// Type names the flag's kind of value in help.
func (*Kind) Type() string { return "kind" }

// Set accepts the name of a list.
func (k *Kind) Set(name string) error {
	*k = Kind(strings.ToLower(name))
	if !slices.Contains([]Kind{"wat", "warc", "non200responses", "robotstxt"}, *k) {
		return errors.New("use wat, warc, non200responses or robotstxt")
	}
	return nil
}

// Segments is a range of an archive's segments, which are numbered from 0 in the
// order of their names. It can be a command-line flag. The zero value is all.
type Segments struct{ first, count int }

func (s *Segments) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d", s.first, s.first+s.count-1)
}

// Type names the flag's kind of value in help.
func (*Segments) Type() string { return "range" }

// Set accepts a number, or two with a hyphen between them.
func (s *Segments) Set(text string) error {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 16)
	last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 16)
	if firstErr != nil || lastErr != nil || last < first {
		return errors.New("use a segment's position from 0, such as 7, or a range, such as 0-9")
	}
	*s = Segments{int(first), int(last-first) + 1}
	return nil
}

func (f *finder) addArchive(ctx context.Context, id string) error {
	err := f.addList(ctx, f.Servers.Data(fmt.Sprintf("crawl-data/%s/%s.paths.gz", id, cmp.Or(f.Selection.Kind, "wat"))))
	if err != nil {
		return fmt.Errorf("listing the files of %s: %w", id, err)
	}
	return nil
}

// addList adds the chosen files of a list of paths on the data server.
func (f *finder) addList(ctx context.Context, location string) error {
	segments, err := f.readList(ctx, location)
	if err != nil {
		return err
	}
	paths, err := f.Selection.choose(segments)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := f.addFile(f.Servers.Data(path)); err != nil {
			return err
		}
	}
	fmt.Fprintf(f.Log, "Taking %d of the files that %s lists.\n", len(paths), location)
	return nil
}

// readList returns the paths of each segment.
func (f *finder) readList(ctx context.Context, location string) (segments [][]string, err error) {
	file, err := f.Servers.Client.Stream(ctx, location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	lines := bufio.NewScanner(text)
	bySegment := map[string][]string{}
	for lines.Scan() {
		path := strings.TrimSpace(lines.Text())
		if path == "" {
			continue
		}
		if !fs.ValidPath(path) {
			return nil, fmt.Errorf("%s: %q is not a path under the server's root", location, path)
		}
		_, rest, _ := strings.Cut(path, "/segments/")
		segment, _, _ := strings.Cut(rest, "/")
		bySegment[segment] = append(bySegment[segment], path)
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	if len(bySegment) == 0 {
		return nil, fmt.Errorf("%s lists no file", location)
	}
	for _, name := range slices.Sorted(maps.Keys(bySegment)) {
		segments = append(segments, bySegment[name])
	}
	return segments, nil
}

// choose deals files from the segments in turn, so that a larger count only adds to a smaller.
func (s Selection) choose(segments [][]string) (paths []string, err error) {
	if r := s.Segments; r.first+r.count > len(segments) {
		return nil, fmt.Errorf("--segments %s: the segments are 0-%d", &r, len(segments)-1)
	} else if r.count > 0 {
		segments = segments[r.first:][:r.count]
	}
	for turn := 0; len(segments) > 0; turn++ {
		segments = slices.DeleteFunc(segments, func(files []string) bool { return len(files) <= turn })
		for _, files := range segments {
			paths = append(paths, files[turn])
			if uint(len(paths)) == s.Files {
				return paths, nil
			}
		}
	}
	return paths, nil
}
