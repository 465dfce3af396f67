package graphfile

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// Export writes a crawl's host and domain graphs to its graph folder, in Common Crawl's
// layout: vertices, edges and ranks. Its memory follows the number of hosts and of
// edges between them, not of pages.
func Export(ctx context.Context, crawl folder.Dir) error {
	return exportTo(ctx, crawl, crawl.Graph(), crawl.State())
}

func exportTo(ctx context.Context, crawl folder.Dir, out, tempDir string) error {
	hosts, err := graph.Build(ctx, string(crawl), graph.Options{TempDir: tempDir})
	if err != nil {
		return err
	}
	defer hosts.Close()
	if err := exportLevel(ctx, hosts, out, release.Host); err != nil {
		return err
	}
	folding := graph.Domains()
	folding.TempDir = tempDir
	domains, err := graph.Fold(ctx, hosts, folding)
	if err != nil {
		return err
	}
	defer domains.Close()
	return exportLevel(ctx, domains, out, release.Domain)
}

func exportLevel(ctx context.Context, source graph.Source, out string, level release.Level) error {
	g, err := graph.Load(ctx, source)
	if err != nil {
		return err
	}
	ranks, err := g.Rank(ctx, 0)
	if err != nil {
		return err
	}
	prefix := filepath.Join(out, string(level))
	if err := writeVertices(ctx, g, prefix+"-vertices.txt.gz"); err != nil {
		return err
	}
	if err := WriteEdges(ctx, g, prefix+"-edges.txt.gz"); err != nil {
		return err
	}
	return release.WriteFile(prefix+"-ranks.txt.gz", func(w io.Writer) error {
		if g.Len() == 0 { // so there is no node to tell the level by
			_, err := io.WriteString(w, release.RankHeader(level == release.Domain))
			return err
		}
		return ranks.WriteTable(w)
	})
}

// OpenRelease is [release.Servers.Open], but also takes a crawl that has not written its
// graphs, as it is running or was killed. They are then made in the cache, and kept
// until the crawl grows.
func OpenRelease(ctx context.Context, servers release.Servers, spec string) (*release.Release, error) {
	crawl := folder.Dir(spec)
	r, err := servers.Open(ctx, spec)
	if !errors.Is(err, fs.ErrNotExist) || !crawl.Exists() {
		return r, err
	}
	journal, err := os.Stat(crawl.Journal())
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(spec)
	if err != nil {
		return nil, err
	}
	home := servers.Client.CachePath(path) + ".graphs"
	out := filepath.Join(home, strconv.FormatInt(journal.Size(), 10)+"-"+strconv.FormatInt(journal.ModTime().UnixNano(), 10))
	err = servers.Client.Derive(ctx, filepath.Join(out, "domain-ranks.txt.gz"), home, func() error { // the last to be written
		servers.Client.Notify("%s has not written its graphs; making them from its links so far", spec)
		return exportTo(ctx, crawl, out, servers.Client.CacheDir)
	})
	if err == nil {
		r, err = servers.Open(ctx, out)
	}
	if err == nil {
		r.Spec = spec
	}
	return r, err
}

func writeVertices(ctx context.Context, source graph.Source, path string) error {
	return release.WriteFile(path, func(w io.Writer) error {
		var line []byte
		return source.Nodes(ctx, func(n graph.Node) error {
			line = release.AppendVertex(line[:0], n.ID, n.Name, n.Hosts)
			_, err := w.Write(line)
			return err
		})
	})
}

// WriteEdges writes Common Crawl's edges file, in the source's order, as gzip if path ends in .gz.
func WriteEdges(ctx context.Context, source graph.Source, path string) error {
	return release.WriteFile(path, func(w io.Writer) error {
		var line []byte
		return source.Edges(ctx, func(from, to int64) error {
			line = release.AppendEdge(line[:0], from, to)
			_, err := w.Write(line)
			return err
		})
	})
}
