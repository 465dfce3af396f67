package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// Level is what a graph's nodes are.
type Level string

// The levels. Common Crawl publishes the first two.
const (
	Host   Level = "host"
	Domain Level = "domain"
	Page   Level = "page"
)

const projects = "projects/hyperlinkgraph/"

// Release is a set of graph files.
type Release struct {
	// Spec opens the same files again: it is never "latest".
	Spec string
	// ID is the release's id, or the stem of its file names.
	ID string
	// Level is set if the spec itself named one, as x/uk-1996-host does.
	Level Level

	servers Servers
	dir     string // a URL or folder
	hint    string // what to try if a file is missing
	file    string // set if the spec named a rank table with a name of its own

	// What the server has said, by location: each question costs a turn.
	sizes, absent sync.Map
}

// Open finds the release that spec names: "latest", an id, the URL of a mirror or of
// a release on one, a local copy, a crawl folder, a file prefix, or one of the files.
func (s Servers) Open(ctx context.Context, spec string) (*Release, error) {
	spec = strings.TrimSpace(spec)
	if strings.EqualFold(spec, "latest") {
		return s.latest(ctx)
	}
	if download.IsURL(spec) {
		return s.openURL(ctx, strings.TrimSuffix(spec, "/"))
	}
	if info, err := os.Stat(spec); err == nil && info.IsDir() {
		return s.openFolder(ctx, filepath.Clean(spec))
	}
	r := s.byPrefix(spec, filepath.Dir(spec), filepath.Base(spec))
	if slices.ContainsFunc(namesIn(r.dir), func(name string) bool { stem, _, ok := splitName(name); return ok && stem == r.ID }) {
		return r, nil
	}
	if _, err := os.Stat(spec); err == nil {
		r.file = spec
		return r, nil
	}
	if strings.ContainsAny(spec, `/\.`) || spec == "" {
		return nil, fmt.Errorf("no graph at %q: it is not a folder, a file or the prefix of graph files: %w", spec, fs.ErrNotExist)
	}
	r = s.ByID(strings.ToLower(spec))
	r.hint = "\nThere is no folder of that name, so it was taken for a release; sidecrawl releases lists those."
	return r, nil
}

// ByID returns the release with an id, without asking whether there is one.
func (s Servers) ByID(id string) *Release {
	r := &Release{Spec: id, ID: id, servers: s, dir: s.Data(projects + id)}
	if s.Mirror != "" {
		r.Spec = r.dir
	}
	return r
}

func (s Servers) byPrefix(spec, dir, name string) *Release {
	r := &Release{Spec: spec, servers: s, dir: dir}
	r.ID, r.Level, _ = splitName(name)
	return r
}

func (s Servers) openURL(ctx context.Context, url string) (*Release, error) {
	dir, name := path.Split(url)
	if _, level, isFile := splitName(name); isFile || level != "" {
		return s.byPrefix(url, strings.TrimSuffix(dir, "/"), name), nil
	}
	if root, isRelease := strings.CutSuffix(dir, "/"+projects); !isRelease {
		if r, err := (Servers{Client: s.Client, Mirror: url, Needs: s.Needs}).latest(ctx); !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	} else if root != dataServer {
		s.Mirror = cmp.Or(s.Mirror, root)
	}
	return &Release{Spec: url, ID: name, servers: s, dir: url}, nil
}

func (s Servers) openFolder(ctx context.Context, dir string) (*Release, error) {
	if slices.Contains(namesIn(dir), "graphinfo.json") && slices.Contains(namesIn(dir), "projects") {
		s.Mirror = dir
		return s.latest(ctx)
	}
	var stems []string
	for _, sub := range []string{".", "graph", "host", "domain"} {
		for _, name := range namesIn(filepath.Join(dir, sub)) {
			if stem, _, ok := splitName(name); ok && !slices.Contains(stems, stem) {
				stems = append(stems, stem)
			}
		}
	}
	switch len(stems) {
	case 0:
		return nil, fmt.Errorf("%s holds no graph files: %w", dir, fs.ErrNotExist)
	case 1:
		return &Release{Spec: dir, ID: stems[0], servers: s, dir: dir}, nil
	}
	return nil, fmt.Errorf("%s holds %d graphs; name one by its prefix, such as %s", dir, len(stems), filepath.Join(dir, stems[len(stems)-1]))
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed holds no graph
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// splitName takes "uk-1996-host-ranks.txt.gz" apart into "uk-1996" and host. isFile
// says whether the name ended as a graph file does.
func splitName(name string) (stem string, level Level, isFile bool) {
	for _, suffix := range []string{"-ranks.txt.gz", "-vertices.txt.gz", "-edges.txt.gz", "-vertices.paths.gz", "-edges.paths.gz", "-t.graph", ".graph"} {
		name, isFile = strings.CutSuffix(name, suffix)
		if isFile {
			break
		}
	}
	for _, level := range []Level{Host, Domain, Page} {
		if stem, ok := strings.CutSuffix("-"+name, "-"+string(level)); ok {
			return strings.TrimPrefix(stem, "-"), level, isFile
		}
	}
	return name, "", isFile
}

// Servers returns the servers that r was opened with.
func (r *Release) Servers() Servers { return r.servers }

// Find returns the location and size of the file of a level whose name ends in
// suffix, such as "-ranks.txt.gz" or ".graph". A missing one is [fs.ErrNotExist].
func (r *Release) Find(ctx context.Context, level Level, suffix string) (location string, size int64, err error) {
	for _, location = range r.candidates(level, suffix) {
		if _, ok := r.absent.Load(location); ok {
			continue
		}
		size, err = r.Size(ctx, location)
		if !errors.Is(err, fs.ErrNotExist) {
			return location, size, err
		}
		if download.IsURL(location) {
			r.absent.Store(location, true)
		}
	}
	return "", 0, r.missing(level, suffix)
}

// Size is [download.Client.Size], but asks a server only once about a file.
func (r *Release) Size(ctx context.Context, location string) (int64, error) {
	if size, ok := r.sizes.Load(location); ok {
		return size.(int64), nil
	}
	size, err := r.servers.Client.Size(ctx, location)
	if err == nil && download.IsURL(location) {
		r.sizes.Store(location, size)
	}
	return size, err
}

// File opens, through the cache, the file that [Release.Find] finds.
func (r *Release) File(ctx context.Context, level Level, suffix string) (file io.ReadCloser, location string, err error) {
	for _, location = range r.candidates(level, suffix) {
		file, err = r.servers.Client.Open(ctx, location)
		if !errors.Is(err, fs.ErrNotExist) {
			return file, location, err
		}
	}
	return nil, "", r.missing(level, suffix)
}

func (r *Release) missing(level Level, suffix string) error {
	return fmt.Errorf("%s has no %s%s (looked for %s): %w%s", r.Spec, level, suffix, r.candidates(level, suffix)[0], fs.ErrNotExist, r.hint)
}

// candidates lists where a file may be, likeliest first.
func (r *Release) candidates(level Level, suffix string) []string {
	if r.file != "" && suffix == ranksSuffix {
		return []string{r.file}
	}
	name := strings.TrimPrefix(r.ID+"-"+string(level), "-") + suffix
	nested := r.dir + "/" + string(level) + "/" + name
	flat := r.dir + "/" + name
	switch {
	case r.Level != "":
		return []string{flat, r.dir + "/../" + string(level) + "/" + name}
	case r.ID == "":
		return []string{r.dir + "/graph/" + name, flat}
	case strings.HasPrefix(r.ID, "cc-main-2017-") && !strings.HasPrefix(r.ID, "cc-main-2017-18"):
		old := "bvgraph" + suffix
		if strings.HasSuffix(suffix, ".gz") {
			old = suffix[1:]
		}
		if level == Host && strings.HasSuffix(r.ID, "-hostgraph") {
			return []string{nested, flat, r.dir + "/" + old}
		}
		return []string{nested, flat, r.dir + "/" + string(level) + "graph/" + old}
	case download.IsURL(r.dir):
		return []string{nested, flat}
	}
	return []string{nested, flat, r.dir + "/" + r.ID + suffix} // the last has one level, and does not say which
}
