package graphfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Options say which graph to take from a crawl or from files.
type Options struct {
	Servers release.Servers
	// Level is the one that the spec names if empty, or else host.
	Level release.Level
	// Kinds and SkipNofollow filter a crawl's links. Files do not have what it takes.
	Kinds        []parser.Kind
	SkipNofollow bool
	// DomainOf replaces the built-in suffix list where domains are made from hosts.
	DomainOf func(host string) string
	// SkipEdges leaves the edges of files unread.
	SkipEdges bool
	// NeedEdges makes it an error, at once, if files have none.
	NeedEdges bool
}

// Graph is an open graph. It must be closed.
type Graph struct {
	graph.Source
	Name  string
	Level release.Level

	built  *graph.Sorted // of a crawl
	files  *files        // otherwise
	filed  release.Level // of files
	folds  []*graph.Sorted
	rename func(string) string // from the names of built or files to those of Source
}

// Open opens a crawl folder, running or not, or anything that [release.Servers.Open] does.
// A level that is not there is made from a finer one that is.
func Open(ctx context.Context, spec string, o Options) (*Graph, error) {
	g := &Graph{Name: spec, rename: func(name string) string { return name }}
	open := g.openFiles
	if folder.Dir(spec).Exists() {
		open = g.openCrawl
	}
	err := open(ctx, o)
	if err == nil && o.NeedEdges && g.files != nil {
		err = g.files.edges
	}
	if err == nil {
		err = g.coarsen(ctx, cmp.Or(o.Level, g.Level), o.DomainOf)
	}
	if err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Graph) openCrawl(ctx context.Context, o Options) (err error) {
	options := graph.Options{Kinds: o.Kinds, SkipNofollow: o.SkipNofollow}
	g.Level = release.Host
	if o.Level == release.Page {
		g.Level, options.Level = release.Page, graph.Page
	}
	g.built, err = graph.Build(ctx, g.Name, options)
	g.Source = g.built
	return err
}

func (g *Graph) openFiles(ctx context.Context, o Options) error {
	o.Servers.Needs = release.Needs{Level: o.Level, Vertices: true, Edges: !o.SkipEdges}
	r, err := o.Servers.Open(ctx, g.Name)
	if err != nil {
		return err
	}
	if r.Naming() != release.ExactNames {
		g.Name = r.ID
	}
	if g.files, err = findFiles(ctx, r, o); err != nil {
		return err
	}
	g.Source = g.files
	g.Level, err = g.files.trueLevel(ctx)
	g.filed = g.Level
	return err
}

// coarsen folds pages into hosts, and hosts into domains, until the graph has that level.
func (g *Graph) coarsen(ctx context.Context, level release.Level, domainOf func(string) string) error {
	for g.Level != level {
		var folding graph.Folding
		switch {
		case g.Level == release.Domain || level == release.Page:
			return fmt.Errorf("%s is a %s graph, from which no %s graph can be made", g.Name, g.Level, level)
		case g.files != nil && g.files.names == noNames:
			return fmt.Errorf("%s has no vertices file, so its nodes have no names to make a %s graph by", g.Name, level)
		case g.Level == release.Page:
			g.Level = release.Host
			folding.Rename = func(url string) string { return cmp.Or(release.Reverse(parser.URL(url).Host()), url) }
		default:
			g.Level, folding = release.Domain, graph.Domains()
			if domainOf != nil {
				folding.Rename = func(host string) string { return release.Reverse(domainOf(release.Reverse(host))) }
			}
		}
		if err := g.Fold(ctx, folding); err != nil {
			return err
		}
	}
	return nil
}

// Fold replaces the graph with a folding of it.
func (g *Graph) Fold(ctx context.Context, f graph.Folding) error {
	folded, err := graph.Fold(ctx, g.Source, f)
	if err != nil {
		return err
	}
	before := g.rename
	g.Source = folded
	g.folds = append(g.folds, folded)
	g.rename = func(name string) string { return f.Rename(before(name)) }
	return nil
}

// Close removes the graph's temporary files.
func (g *Graph) Close() (err error) {
	for _, sorted := range append(g.folds, g.built) {
		if sorted != nil {
			err = errors.Join(err, sorted.Close())
		}
	}
	return err
}

// IsCrawl reports whether the graph is made from an edge store.
func (g *Graph) IsCrawl() bool { return g.built != nil }

// HasEdges reports whether there are edges to read.
func (g *Graph) HasEdges() bool { return g.IsCrawl() || g.files.edges == nil && !g.files.skipEdges }

// HasNames reports whether nodes have names besides their ids.
func (g *Graph) HasNames() bool { return g.IsCrawl() || g.files.names != noNames }

// Naming returns the rules that the graph's host names were made under.
func (g *Graph) Naming() release.Naming {
	if g.IsCrawl() {
		return release.ExactNames
	}
	return g.files.release.Naming()
}

// Plain returns a node's name as people write it.
func (g *Graph) Plain(name string) string {
	if g.Level == release.Page {
		return name
	}
	return release.Reverse(name)
}

// Witnesses is [graph.Sorted.Witnesses] under the graph's present names. Files have none.
func (g *Graph) Witnesses(ctx context.Context, use func(page parser.URL, from, to string) error) error {
	if !g.IsCrawl() {
		return nil
	}
	return g.built.Witnesses(ctx, func(page parser.URL, from, to string) error { return use(page, g.rename(from), g.rename(to)) })
}

// PageGivers returns the present names of a crawl's nodes that gave a page.
func (g *Graph) PageGivers(ctx context.Context) (map[string]bool, error) {
	names, last := map[string]bool{}, ""
	return names, g.built.PageGivers(ctx, func(name string) {
		if name != last {
			last = name
			names[g.rename(name)] = true
		}
	})
}

// isURL tells a page's name from a host's.
func isURL(name string) bool { return strings.Contains(name, "://") }
