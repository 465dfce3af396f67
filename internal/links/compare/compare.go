package compare

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

// Options adjust a comparison.
type Options struct {
	// Quick leaves edges out. Open the graphs with SkipEdges too.
	Quick bool
	// Naming is, if empty, the coarser of the two graphs' own.
	Naming release.Naming
	// Out is the folder for the lists and the report. If empty, there are none.
	Out    string
	Format listing.Format // of the lists
	Log    io.Writer
}

// side is one of the two graphs.
type side struct {
	*graphfile.Graph
	report       *Side
	size         graphfile.Size
	nodes, edges int64 // that were not dropped
	isStateless  bool  // it does not say which hosts were crawled
	// dropsNames is set if it may have names that the naming does not admit.
	dropsNames bool
	dropped    bitSet
}

// comparison is the state of one run. Ids are those of the held graph unless they say otherwise.
type comparison struct {
	Result
	options        Options
	ours, theirs   *side
	held, streamed *side // the same two, by size
	lists          *lists

	graph       *graph.Graph     // held
	byName      map[string]int32 // held
	matches     map[int64]int32  // by streamed id
	streamedIDs int64            // how many there are
	isShared    bitSet
	isCrawled   bitSet
	pageGivers  map[string]bool // by name, if ours is a crawl
	places      [2][]place      // ours and theirs, if there are ranks
}

// Run compares two graphs of one level. It may fold them.
func Run(ctx context.Context, ours, theirs *graphfile.Graph, o Options) (Result, error) {
	if ours.Level != theirs.Level {
		return Result{}, fmt.Errorf("%s is a %s graph and %s is a %s graph: choose one level with --level", ours.Name, ours.Level, theirs.Name, theirs.Level)
	}
	if ours.HasNames() != theirs.HasNames() {
		return Result{}, fmt.Errorf("graphs are joined by name, and only one of %s and %s has a vertices file", ours.Name, theirs.Name)
	}
	c := &comparison{options: o, lists: newLists(o)}
	defer c.lists.close()
	c.Level = ours.Level
	c.Ours.Graph = ours.Name
	c.Theirs.Graph = theirs.Name
	c.Naming = cmp.Or(o.Naming, release.Coarser(ours.Naming(), theirs.Naming()))
	c.ours = &side{Graph: ours, report: &c.Ours}
	c.theirs = &side{Graph: theirs, report: &c.Theirs}
	for _, step := range []func(context.Context) error{c.measure, c.applyNaming, c.findPageGivers, c.joinHosts, c.joinEdges, c.joinRanks, c.writeFiles} {
		if err := step(ctx); err != nil {
			return Result{}, err
		}
	}
	return c.Result, nil
}

func (c *comparison) sides() []*side { return []*side{c.ours, c.theirs} }

func (c *comparison) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// measure says how much there is to read, and chooses the graph to hold.
func (c *comparison) measure(ctx context.Context) (err error) {
	for _, s := range c.sides() {
		if s.size, err = s.Size(ctx); err != nil {
			return err
		}
		if s.IsCrawl() || c.options.Log == nil {
			continue
		}
		verb, hint := "Reading", ""
		if s.size.IsRemote {
			verb = "Downloading"
		}
		if s.size.IsRemote && s.size.Edges > 0 {
			hint = " --quick leaves out the edges."
		}
		show := func(n int64) string { return humanize.Bytes(uint64(n)) }
		fmt.Fprintf(c.options.Log, "%s up to %s of %s: %s of vertices, %s of edges and %s of ranks.%s\n", verb,
			show(s.size.Vertices+s.size.Edges+s.size.Ranks), listing.Printable(s.Name), show(s.size.Vertices), show(s.size.Edges), show(s.size.Ranks), hint)
	}
	weight := func(s *side) int64 { return cmp.Or(s.size.Vertices+s.size.Edges, s.size.Ranks) }
	c.held, c.streamed = c.ours, c.theirs
	if weight(c.ours) > weight(c.theirs) {
		c.held, c.streamed = c.theirs, c.ours
	}
	return nil
}

// applyNaming folds the graphs that keep www. if the comparison does not. What the naming
// drops is settled in the join, so that a name which the other graph has is never dropped.
func (c *comparison) applyNaming(ctx context.Context) error {
	for _, s := range c.sides() {
		s.dropsNames = c.Naming != release.ExactNames && s.Naming() == release.ExactNames && c.Level != release.Page
		if c.Naming != release.StripWWW || s.Naming() == release.StripWWW || c.Level != release.Host {
			continue
		}
		isFolding := true // and not renaming a rank or a witness afterwards
		err := s.Fold(ctx, graph.Folding{Rename: func(name string) string {
			folded := release.Reverse(release.WithoutWWW(release.Reverse(name)))
			if isFolding && folded != name {
				s.report.Folded.add(s.Plain(name))
				c.lists.add(changedNames, name, s.Name, "folded")
			}
			return folded
		}})
		isFolding = false
		if err != nil {
			return err
		}
	}
	return nil
}

// bitSet grows as far as its highest member, so an empty one costs nothing.
type bitSet []uint64

func (b *bitSet) add(n int64) {
	for int64(len(*b)) <= n/64 {
		*b = append(*b, 0)
	}
	(*b)[n/64] |= 1 << (n % 64)
}

func (b bitSet) has(n int64) bool { return n/64 < int64(len(b)) && b[n/64]>>(n%64)&1 != 0 }
