package release

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

const (
	dataServer  = "https://data.commoncrawl.org"
	indexServer = "https://index.commoncrawl.org"
)

// Servers are where releases are published.
type Servers struct {
	Client *download.Client
	// Mirror is a URL or folder laid out like data.commoncrawl.org, with
	// graphinfo.json and collinfo.json at its root. If empty, $SIDECRAWL_MIRROR or else Common Crawl is used.
	Mirror string
	// Needs are the files that a release must have to be "latest".
	Needs Needs
}

// Listed is one entry of graphinfo.json.
type Listed struct {
	ID     string   `json:"id"`
	Crawls []string `json:"crawls"`
	Stats  map[Level]struct {
		Nodes int64 `json:"nodes"`
		Arcs  int64 `json:"arcs"`
	} `json:"stats"`
}

func (s Servers) root(official string) string {
	return strings.TrimSuffix(cmp.Or(s.Mirror, os.Getenv("SIDECRAWL_MIRROR"), official), "/")
}

// Data returns the location of a path on the data server.
func (s Servers) Data(path string) string { return s.root(dataServer) + "/" + path }

// List returns the releases, newest first.
func (s Servers) List(ctx context.Context) ([]Listed, error) {
	return readList(ctx, s, "graphinfo.json", "release", func(l Listed) string { return l.ID })
}

// readList reads one of the index host's lists of things.
func readList[T any](ctx context.Context, s Servers, name, thing string, idOf func(T) string) (listed []T, err error) {
	location := s.root(indexServer) + "/" + name
	err = s.Client.Recent(ctx, location, time.Hour, func(content []byte) error {
		listed = nil
		if err := json.Unmarshal(content, &listed); err != nil {
			return fmt.Errorf("%s is not a list of %ss: %w", location, thing, err)
		}
		listed = slices.DeleteFunc(listed, func(entry T) bool { return idOf(entry) == "" })
		if len(listed) == 0 {
			return fmt.Errorf("%s lists no %s", location, thing)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing %ss: %w", thing, err)
	}
	return listed, nil
}

// Crawls returns the crawls that r was built from, oldest first. There are none for a
// graph that is not a listed release, such as a crawl folder's.
func (r *Release) Crawls(ctx context.Context) ([]string, error) {
	if !strings.HasPrefix(r.ID, "cc-main-") && r.dir != r.servers.Data(projects+r.ID) {
		return nil, nil
	}
	listed, err := r.servers.List(ctx)
	for _, entry := range listed {
		if entry.ID == r.ID {
			return slices.Sorted(slices.Values(entry.Crawls)), nil
		}
	}
	return nil, err
}

// ParseCrawl reads a crawl's id in any case, with or without its "CC-MAIN-".
func ParseCrawl(typed string) (string, error) {
	id := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(typed)), "CC-MAIN-")
	if !regexp.MustCompile(`^\d{4}(-\d+)?$`).MatchString(id) {
		return "", fmt.Errorf("%q is not a crawl id such as CC-MAIN-2026-17", typed)
	}
	return "CC-MAIN-" + id, nil
}
