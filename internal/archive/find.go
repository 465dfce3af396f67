package archive

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Located is where one capture lies.
type Located struct {
	IndexEntry
	Date time.Time
}

// Find returns the captures of u, oldest first. If there are none, it returns those
// that have u's [Key], such as the same page under www. or with a trailing slash.
func Find(dir folder.Dir, u parser.URL) (found []Located, err error) {
	if !dir.Exists() {
		found, err = findInIndex(dir.Index(), Key(u))
	} else {
		found, err = findInJournal(dir, u, locator.URL(u))
		if err == nil && len(exactly(found, u)) == 0 {
			found, err = findInJournal(dir, u, locator.Domain(strings.TrimPrefix(u.Host(), "www.")))
		}
	}
	if exact := exactly(found, u); len(exact) > 0 {
		return exact, err
	}
	return found, err
}

func exactly(found []Located, u parser.URL) []Located {
	return slices.DeleteFunc(slices.Clone(found), func(l Located) bool { return l.URL != u })
}

// findInJournal sees what a running or killed crawl has not indexed yet.
func findInJournal(dir folder.Dir, u parser.URL, topic locator.Topic) (found []Located, err error) {
	keys := newKeyer()
	key := keys.key(u)
	for e, err := range locator.Search(dir, topic) {
		if err != nil {
			return nil, err
		}
		if v := e.Visit; v != nil && v.Stored.ResponseLength > 0 && keys.key(v.URL) == key {
			found = append(found, Located{EntryOf(v), v.Start})
		}
	}
	return found, nil
}

func findInIndex(path, key string) (found []Located, err error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing; verify --repair writes it", path)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	linesAfter := func(offset int) *bufio.Scanner {
		lines := indexLines(io.NewSectionReader(file, int64(offset), size))
		if offset > 0 {
			lines.Scan() // the rest of a line
		}
		return lines
	}
	lines := linesAfter(sort.Search(int(size), func(offset int) bool {
		lines := linesAfter(offset)
		return !lines.Scan() || lines.Text() >= key+" "
	}))
	for lines.Scan() && strings.HasPrefix(lines.Text(), key+" ") {
		_, date, e, err := ParseIndexLine(lines.Text())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		found = append(found, Located{e, date})
	}
	return found, lines.Err()
}

func indexLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	return lines
}
