package graph

import (
	"context"
	"io"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/release"
)

// Export writes the host and domain graphs of the crawl in dir to its graph folder, in
// Common Crawl's layout: vertices, edges and ranks. Its memory follows the number of
// hosts and of edges between them, not of pages.
func Export(dir string) error {
	ctx, crawl := context.Background(), folder.Dir(dir)
	hosts, err := Build(ctx, dir, Options{TempDir: crawl.State()})
	if err != nil {
		return err
	}
	defer hosts.Close()
	if err := export(ctx, hosts, crawl, release.Host); err != nil {
		return err
	}
	folding := Domains()
	folding.TempDir = crawl.State()
	domains, err := Fold(ctx, hosts, folding)
	if err != nil {
		return err
	}
	defer domains.Close()
	return export(ctx, domains, crawl, release.Domain)
}

func export(ctx context.Context, source Source, crawl folder.Dir, level release.Level) error {
	g, err := Load(ctx, source)
	if err != nil {
		return err
	}
	ranks, err := g.Rank(ctx, 0)
	if err != nil {
		return err
	}
	prefix := filepath.Join(crawl.Graph(), string(level))
	if err := WriteVertices(ctx, g, prefix+"-vertices.txt.gz"); err != nil {
		return err
	}
	if err := WriteEdges(ctx, g, prefix+"-edges.txt.gz"); err != nil {
		return err
	}
	return release.WriteFile(prefix+"-ranks.txt.gz", func(w io.Writer) error { return ranks.writeTable(w, level == release.Domain) })
}

// WriteVertices writes Common Crawl's vertices file, as gzip if path ends in .gz.
func WriteVertices(ctx context.Context, source Source, path string) error {
	return release.WriteFile(path, func(w io.Writer) error {
		var line []byte
		return source.Nodes(ctx, func(n Node) error {
			line = release.AppendVertex(line[:0], n.ID, n.Name, n.Hosts)
			_, err := w.Write(line)
			return err
		})
	})
}

// WriteEdges is [WriteVertices] for the edges file, which has the source's order.
func WriteEdges(ctx context.Context, source Source, path string) error {
	return release.WriteFile(path, func(w io.Writer) error {
		var line []byte
		return source.Edges(ctx, func(from, to int64) error {
			line = release.AppendEdge(line[:0], from, to)
			_, err := w.Write(line)
			return err
		})
	})
}
