package ingest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// input is a file or a crawl folder to read.
type input struct {
	name     string // as the user knows it
	location string // a URL or an absolute path
	version  string // changes when a local file does
	size     int64  // -1 if unknown
	isCrawl  bool
	isPipe   bool
}

// finder turns what the user typed into inputs, each once.
type finder struct {
	Options
	out    os.FileInfo // nil if the folder is yet to be made
	found  []input
	listed map[string]bool
}

func findInputs(ctx context.Context, out folder.Dir, names []string, options Options) ([]input, error) {
	f := finder{Options: options, listed: map[string]bool{}}
	f.out, _ = os.Stat(string(out))
	usesSelection := false
	for _, name := range names {
		info, err := os.Stat(name)
		switch id := strings.ToUpper(name); {
		case err != nil && regexp.MustCompile(`^CC-MAIN-[0-9-]+$`).MatchString(id):
			usesSelection, err = true, f.addArchive(ctx, id)
		case strings.HasSuffix(name, ".paths.gz"):
			usesSelection, err = true, f.addList(ctx, name)
		case download.IsURL(name):
			err = f.addFile(name)
		case err != nil:
		case os.SameFile(info, f.out):
			err = fmt.Errorf("%s cannot be both an input and --out", name)
		case info.IsDir():
			err = f.addFolder(name)
		default:
			err = f.addFile(name)
		}
		if err != nil {
			return nil, err
		}
	}
	if !usesSelection && options.Selection != (Selection{}) {
		return nil, ErrNoArchive
	}
	return f.found, nil
}

func (f *finder) add(in input) {
	if !f.listed[in.location] {
		f.listed[in.location], f.found = true, append(f.found, in)
	}
}

func (f *finder) addFile(name string) error {
	if download.IsURL(name) {
		f.add(input{name: name, location: name, size: -1})
		return nil
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	in := input{name: name, location: canonical(name), size: info.Size(), version: fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
	if !info.Mode().IsRegular() { // a pipe never holds the same again
		in.isPipe = true
		in.location = name
		in.size = -1
		in.version = time.Now().String()
	}
	f.add(in)
	return nil
}

// addFolder adds the crawl folders and the WARC and WAT files in and under root.
func (f *finder) addFolder(root string) error {
	isArchive := regexp.MustCompile(`(?i)^[^.].*\.(warc|wat)(\.gz)?(\.open)?$`)
	matches := 0
	// The separator makes the walk enter a root that is a symbolic link.
	err := filepath.WalkDir(filepath.Clean(root)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch dir := folder.Dir(filepath.Clean(path)); {
		case err != nil:
			return err
		case dir.Exists():
			if info, _ := os.Stat(path); !os.SameFile(info, f.out) {
				matches, err = matches+1, f.addCrawl(dir)
			}
			if err == nil && entry.IsDir() {
				return fs.SkipDir
			}
			return err
		case !entry.IsDir() && isArchive.MatchString(entry.Name()):
			matches++
			return f.addFile(path)
		}
		return nil
	})
	if err == nil && matches == 0 {
		return fmt.Errorf("%s holds no crawl folder and no file named *.warc, *.wat, *.warc.gz or *.wat.gz", root)
	}
	return err
}

func (f *finder) addCrawl(dir folder.Dir) error {
	if err := dir.Check(); err != nil {
		return err
	}
	info, err := os.Stat(dir.Journal())
	if err == nil {
		f.add(input{name: string(dir), location: canonical(string(dir)), size: info.Size(), isCrawl: true})
	}
	return err
}

// canonical gives a file one name, from whichever folder and by whichever link it is reached.
func canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
