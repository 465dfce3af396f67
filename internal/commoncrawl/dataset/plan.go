package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// plan is what a work folder was started for.
type plan struct {
	Asked   string  `json:"asked"`
	Spec    string  `json:"spec"`
	Content content `json:"content"`
}

// content is all that the files of a work folder depend on.
type content struct {
	Format  int           `json:"format"`
	Graph   string        `json:"graph"`
	Version string        `json:"version"` // of the rank table
	Level   release.Level `json:"level"`
	Degrees bool          `json:"degrees"`
	Crawls  string        `json:"crawls"`
}

func planPath(workDir string) string { return filepath.Join(workDir, "dataset.json") }

// Pinned returns the graph to open for one that the user named. Within one work
// folder "latest" keeps its meaning, though a new release appears before the run ends.
func Pinned(workDir, asked string) string {
	var p plan
	if readJSON(planPath(workDir), &p) == nil && p.Asked == asked {
		return p.Spec
	}
	return asked
}

// pin records the plan, or checks it against the one recorded.
func (j Job) pin(ctx context.Context) error {
	s := j.Source
	_, version, err := s.Release.RanksVersion(ctx, s.Level)
	if err != nil {
		return err
	}
	now := plan{j.Asked, s.Release.Spec, content{1, s.Release.ID, version, s.Level, s.Degrees, strings.Join(s.Crawls, ",")}}
	var before plan
	switch err := readJSON(planPath(j.WorkDir), &before); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := s.Scan(ctx); err != nil { // a mistyped crawl must not claim the folder
			return err
		}
		return writeJSON(planPath(j.WorkDir), now)
	case err != nil:
		return err
	case before.Content != now.Content:
		return fmt.Errorf("%s was started for another dataset, or the graph has changed since; delete it or name another work folder\nthen: %+v\nnow:  %+v", j.WorkDir, before.Content, now.Content)
	}
	return nil
}

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON[T any](path string, value T) error {
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}
