package urlindex

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const summaryName = "cluster.idx"

// SummaryPath returns where on the data server the summary of a crawl's index is.
func SummaryPath(crawl string) string {
	return "cc-index/collections/" + crawl + "/indexes/" + summaryName
}

// ErrNoSource reports a spec that names nothing that could be a source.
var ErrNoSource = errors.New("a source is latest, a crawl id such as CC-MAIN-2025-18, a graph release id, a folder with cluster.idx, a crawl folder, or a CDX or CDXJ file")

// Open opens the sources that specs name. Each is "latest", a crawl's id, a graph
// release's id (for its crawls), a mirror (for its latest crawl), the folder or URL of an
// index or its cluster.idx, a crawl folder, or a CDX or CDXJ file.
func Open(ctx context.Context, servers release.Servers, specs ...string) (*Set, error) {
	var places []place
	for _, spec := range specs { // a mistake in the last shows before the first is downloaded
		found, err := locate(ctx, servers, strings.TrimSpace(spec))
		if err != nil {
			return nil, err
		}
		places = append(places, found...)
	}
	s := &Set{client: servers.Client, keyOf: Keys()}
	for i, p := range places {
		if slices.Index(places, p) < i {
			continue
		}
		source, err := s.open(ctx, p)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		s.names = append(s.names, WithoutPassword(p.name))
		s.sources = append(s.sources, source)
	}
	return s, nil
}

// WithoutPassword returns a spec as it may be stored and shown.
func WithoutPassword(spec string) string {
	u, err := url.Parse(spec)
	if err != nil || !download.IsURL(spec) || u.User == nil {
		return spec
	}
	u.User = nil
	return u.String()
}

// Check finds, without the network, a spec that can name no source.
func Check(spec string) error {
	spec = strings.TrimSpace(spec)
	if !IsPath(spec) {
		return nil
	}
	_, err := os.Stat(spec)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %q; %w", spec, ErrNoSource)
	}
	return err
}

// IsPath reports whether a spec names a file or folder, and not something on a server. An id
// is also what a local copy's folder is called, so it stands for such a folder if there is one.
func IsPath(spec string) bool {
	if download.IsURL(spec) || strings.EqualFold(spec, "latest") {
		return false
	}
	isID := strings.HasPrefix(strings.ToLower(spec), "cc-main-") && !strings.ContainsAny(spec, `/\.`)
	return !isID || summaryIn(spec) != ""
}

type kind uint8

const (
	zipNumKind kind = iota
	folderKind
	cdxKind
)

// place is a source that is not yet open.
type place struct {
	kind           kind
	name, location string
}

func (s *Set) open(ctx context.Context, p place) (source, error) {
	switch p.kind {
	case folderKind:
		dir := folder.Dir(p.location)
		if err := dir.Check(); err != nil {
			return nil, err
		}
		return s.openTable(ctx, p.name, dir.Journal(), readJournal)
	case cdxKind:
		return s.openTable(ctx, p.name, p.location, readCDX)
	}
	return openZipNum(ctx, s.client, p.name, p.location)
}

func locate(ctx context.Context, servers release.Servers, spec string) ([]place, error) {
	if err := Check(spec); err != nil {
		return nil, err
	}
	switch {
	case download.IsURL(spec):
		return locateURL(ctx, servers, strings.TrimSuffix(spec, "/"))
	case strings.EqualFold(spec, "latest"):
		return locateLatest(ctx, servers)
	case !IsPath(spec):
		return locateID(ctx, servers, spec)
	case folder.Dir(spec).Exists():
		return []place{{folderKind, spec, spec}}, nil
	case filepath.Base(spec) == summaryName:
		return []place{{zipNumKind, spec, spec}}, nil
	case !isDir(spec):
		return []place{{cdxKind, spec, spec}}, nil
	case summaryIn(spec) != "":
		return []place{{zipNumKind, spec, summaryIn(spec)}}, nil
	}
	return locateInMirror(servers, spec)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// summaryIn returns the path of the summary that a folder holds, or "".
func summaryIn(dir string) string {
	for _, path := range []string{filepath.Join(dir, summaryName), filepath.Join(dir, "indexes", summaryName)} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func crawlsOn(servers release.Servers, crawls ...string) (places []place) {
	for _, crawl := range crawls {
		places = append(places, place{zipNumKind, crawl, servers.Data(SummaryPath(crawl))})
	}
	return places
}

func locateLatest(ctx context.Context, servers release.Servers) ([]place, error) {
	crawl, err := servers.LatestCrawl(ctx, SummaryPath)
	return crawlsOn(servers, crawl), err
}

func locateID(ctx context.Context, servers release.Servers, id string) ([]place, error) {
	if crawl, err := release.ParseCrawl(id); err == nil {
		return crawlsOn(servers, crawl), nil
	}
	crawls, err := servers.ByID(strings.ToLower(id)).Crawls(ctx)
	if err == nil && len(crawls) == 0 {
		err = fmt.Errorf("%q is no crawl id, and sidecrawl releases does not list it; %w", id, ErrNoSource)
	}
	slices.Reverse(crawls)
	return crawlsOn(servers, crawls...), err
}

// locateInMirror takes a folder laid out like the data server for the newest crawl in it.
func locateInMirror(servers release.Servers, dir string) ([]place, error) {
	servers.Mirror = dir
	summaries, _ := fs.Glob(os.DirFS(dir), SummaryPath("*")) // the pattern is valid
	if len(summaries) == 0 {
		return nil, fmt.Errorf("%s holds neither a crawl nor an index; %w", dir, ErrNoSource)
	}
	return crawlsOn(servers, strings.Split(slices.Max(summaries), "/")[2]), nil
}

func locateURL(ctx context.Context, servers release.Servers, location string) ([]place, error) {
	last := location[strings.LastIndexByte(location, '/')+1:]
	switch {
	case last == summaryName:
		return []place{{zipNumKind, location, location}}, nil
	case last == "indexes":
		return []place{{zipNumKind, location, location + "/" + summaryName}}, nil
	case strings.HasPrefix(last, "CC-MAIN-") && strings.Contains(location, "/collections/"):
		return []place{{zipNumKind, last, location + "/indexes/" + summaryName}}, nil
	case strings.Contains(location, "://index.commoncrawl.org"):
		return nil, fmt.Errorf("%s is not for bulk queries; name the crawl by its id: %w", location, ErrNoSource)
	case strings.Contains(last, ".cdx"):
		path, err := servers.Client.Fetch(ctx, location)
		return []place{{cdxKind, location, path}}, err
	}
	servers.Mirror = location
	return locateLatest(ctx, servers)
}
