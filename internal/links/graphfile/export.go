package graphfile

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// graphFiles counts the vertices, edges and ranks of hosts and of domains.
const graphFiles = 2 * 3

// Export writes a crawl's host and domain graphs to its graph folder, in Common Crawl's
// layout: vertices, edges and ranks. Its memory follows the number of hosts and of
// edges between them, not of pages.
func Export(ctx context.Context, crawl folder.Dir) error {
	return exportTo(ctx, crawl, crawl.Graph(), crawl.State())
}

// Update is [Export] for a crawl that has written its graphs before, at a cost that follows what
// it has added. written is the digest that the last call returned, or 0; if the graph still
// has it, the files stay as they are. The caller holds the folder's lock.
func Update(ctx context.Context, crawl folder.Dir, written uint64, log io.Writer) (digest uint64, err error) {
	var bar *progress.Bar
	var shown int64
	hosts, err := graph.Update(ctx, string(crawl), func(done, total int64) {
		if bar == nil {
			bar = progress.Bytes(log, "Reading links", total)
		}
		bar.Add(done - shown)
		shown = done
	})
	if bar != nil {
		bar.Close()
	}
	if err != nil {
		return 0, err
	}
	digest, err = digestOf(ctx, hosts)
	if err != nil || digest == written && hasGraphs(crawl) {
		return digest, err
	}
	return digest, exportLevels(ctx, hosts, crawl.Graph(), crawl.State(), log)
}

func digestOf(ctx context.Context, g *graph.Graph) (uint64, error) {
	hash := xxh3.New()
	out := bufio.NewWriter(hash)
	_, _ = out.WriteString(parser.SuffixList) // which makes the domains; a hash takes every write
	for id := range int64(g.Len()) {
		_, _ = out.WriteString("\n" + g.Node(id).Name)
	}
	err := g.Edges(ctx, func(from, to int64) error {
		_, err := out.Write(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(from<<32|to)))
		return err
	})
	err = cmp.Or(err, out.Flush())
	return hash.Sum64(), err
}

func hasGraphs(crawl folder.Dir) bool {
	found, _ := fs.Glob(os.DirFS(crawl.Graph()), "*-*.txt.gz") // fails only on a bad pattern
	return len(found) >= graphFiles
}

func exportTo(ctx context.Context, crawl folder.Dir, out, tempDir string) error {
	built, err := graph.Build(ctx, string(crawl), graph.Options{TempDir: tempDir})
	if err != nil {
		return err
	}
	hosts, err := graph.Load(ctx, built)
	if err := errors.Join(err, built.Close()); err != nil {
		return err
	}
	return exportLevels(ctx, hosts, out, tempDir, nil)
}

// exportLevels writes the files in the background, as no ranking keeps all the cores busy.
// The rankings take turns, because they need the most memory.
func exportLevels(ctx context.Context, hosts *graph.Graph, out, tempDir string, log io.Writer) error {
	bar := progress.Count(log, "Ranking and writing the graphs' files", graphFiles)
	defer bar.Close()
	writers, ctx := errgroup.WithContext(ctx)
	start := func(write func() error) {
		writers.Go(func() error {
			defer bar.Add(1)
			return write()
		})
	}
	export := func(g *graph.Graph, level release.Level) error {
		prefix := filepath.Join(out, string(level))
		start(func() error { return writeVertices(ctx, g, prefix+"-vertices.txt.gz") })
		start(func() error { return WriteEdges(ctx, g, prefix+"-edges.txt.gz") })
		ranks, err := g.Rank(ctx, 0)
		if err == nil {
			start(func() error { return writeRanks(ranks, level, prefix+"-ranks.txt.gz") })
		}
		return err
	}
	writers.Go(func() error {
		if err := export(hosts, release.Host); err != nil {
			return err
		}
		folding := graph.Domains()
		folding.TempDir = tempDir
		domains, err := hosts.Fold(ctx, folding)
		if err != nil {
			return err
		}
		return export(domains, release.Domain)
	})
	return writers.Wait()
}

func writeRanks(ranks *graph.Ranks, level release.Level, path string) error {
	return release.WriteFile(path, func(w io.Writer) error {
		if len(ranks.PageRank) == 0 { // so there is no node to tell the level by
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
	err = servers.Client.Derive(ctx, out, home, func() error {
		servers.Client.Notify("%s has not written its graphs; making them from its links so far", spec)
		unfinished := out + ".tmp"
		if err := exportTo(ctx, crawl, unfinished, servers.Client.CacheDir); err != nil {
			return err
		}
		return atomicfile.Rename(unfinished, out)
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
