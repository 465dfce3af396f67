package release

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/download"
)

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
func (s Servers) Data(path string) string { return s.root("https://data.commoncrawl.org") + "/" + path }

// List returns the releases, newest first.
func (s Servers) List(ctx context.Context) ([]Listed, error) {
	location := s.root("https://index.commoncrawl.org") + "/graphinfo.json"
	content, err := s.Client.Recent(ctx, location, time.Hour)
	if err != nil {
		return nil, fmt.Errorf("listing releases: %w", err)
	}
	var listed []Listed
	if err := json.Unmarshal(content, &listed); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	if len(listed) == 0 {
		return nil, fmt.Errorf("%s lists no release", location)
	}
	return listed, nil
}
