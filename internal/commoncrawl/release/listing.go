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

const dataServer = "https://data.commoncrawl.org"

// Servers are where releases are published.
type Servers struct {
	Client *download.Client
	// Mirror is a URL or folder laid out like data.commoncrawl.org, with
	// graphinfo.json at its root. If empty, $SIDECRAWL_MIRROR or else Common Crawl is used.
	Mirror string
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
	location := s.root("https://index.commoncrawl.org") + "/graphinfo.json"
	content, err := s.Client.Recent(ctx, location, time.Hour)
	if err != nil {
		return nil, fmt.Errorf("listing releases: %w", err)
	}
	var listed []Listed
	if err := json.Unmarshal(content, &listed); err != nil {
		s.Client.Forget(location)
		return nil, fmt.Errorf("%s is not a list of releases: %w", location, err)
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("%s lists no release", location)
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

// LatestCrawl returns the newest crawl of the newest release.
func (s Servers) LatestCrawl(ctx context.Context) (string, error) {
	listed, err := s.List(ctx)
	if err != nil {
		return "", err
	}
	if len(listed[0].Crawls) == 0 {
		return "", fmt.Errorf("release %s lists no crawl", listed[0].ID)
	}
	return slices.Max(listed[0].Crawls), nil
}

// ParseCrawl reads a crawl's id in any case, with or without its "CC-MAIN-".
func ParseCrawl(typed string) (string, error) {
	id := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(typed)), "CC-MAIN-")
	if !regexp.MustCompile(`^\d{4}(-\d+)?$`).MatchString(id) {
		return "", fmt.Errorf("%q is not a crawl id such as CC-MAIN-2026-17", typed)
	}
	return "CC-MAIN-" + id, nil
}
