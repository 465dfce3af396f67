package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

const (
	// maxReloaded is the most nodes and edges that the larger graph may have to be ranked here.
	maxReloaded = 1 << 21
	moverCount  = 10
	sampleSize  = 1000
)

// The measures, as indexes.
const (
	harmonic = iota
	pageRank
)

// place is where a host stands in one whole graph, by each measure. Positions count from 1.
type place [2]struct {
	position int64
	value    float64
}

func (c *comparison) joinRanks(ctx context.Context) (err error) {
	for _, s := range c.sides() {
		if !s.HasRanks() && (!s.HasEdges() || s == c.streamed && (c.options.Quick && !s.IsCrawl() || s.size.IsRemote || s.nodes+s.edges > maxReloaded)) {
			c.note("Ranks are not compared: %s has no rank table, which graph rank writes.", s.Name)
			return nil
		}
	}
	for i, s := range c.sides() {
		c.places[i] = make([]place, c.graph.Len())
		if s.HasRanks() {
			err = c.readPlaces(ctx, s, c.places[i])
		} else {
			err = c.findPlaces(ctx, s, c.places[i])
		}
		if err != nil {
			return err
		}
	}
	var shared []int32
	for id := range int32(c.graph.Len()) {
		if c.places[0][id][harmonic].position > 0 && c.places[1][id][harmonic].position > 0 {
			shared = append(shared, id)
		}
	}
	// By name, so that it does not matter which graph gave the ids.
	slices.SortFunc(shared, func(a, b int32) int { return cmp.Compare(c.graph.Node(int64(a)).Name, c.graph.Node(int64(b)).Name) })
	c.Ranks = &Ranks{Shared: int64(len(shared))}
	for measure, agreement := range []*Agreement{harmonic: &c.Ranks.Harmonic, pageRank: &c.Ranks.PageRank} {
		ours := meanPlaces(shared, c.places[0], measure)
		theirs := meanPlaces(shared, c.places[1], measure)
		agreement.Spearman = correlation(ours, theirs)
		agreement.Top = c.tops(shared, measure)
		if measure == harmonic {
			c.findMovers(shared, ours, theirs)
		}
	}
	return nil
}

// readPlaces reads a rank table as far as the last shared host. Where names were folded
// together, the one with the higher harmonic centrality counts.
func (c *comparison) readPlaces(ctx context.Context, s *side, places []place) error {
	left := c.Hosts.Both
	err := s.Ranks(ctx, func(row release.Rank) error {
		if id, ok := c.byName[row.Name]; ok && c.isShared.has(int64(id)) && places[id][harmonic].position == 0 {
			places[id] = place{{row.HarmonicPos, float64(float32(row.Harmonic))}, {row.PageRankPos, row.PageRank}}
			left--
		}
		if left == 0 {
			return release.ErrStop
		}
		return nil
	})
	return release.UnlessStopped(err)
}

// findPlaces ranks a graph as its rank table would.
func (c *comparison) findPlaces(ctx context.Context, s *side, places []place) (err error) {
	g := c.graph
	if s == c.streamed {
		if g, err = s.Load(ctx, graphfile.Ranking); err != nil {
			return err
		}
	}
	ranks, err := g.Rank(ctx, 0)
	if err != nil {
		return err
	}
	for i, value := range ranks.Harmonic {
		ranks.Harmonic[i] = float64(float32(value))
	}
	for measure, values := range [][]float64{harmonic: ranks.Harmonic, pageRank: ranks.PageRank} {
		for i, own := range descending(values) {
			if id, ok := c.byName[g.Node(int64(own)).Name]; ok && c.isShared.has(int64(id)) {
				places[id][measure].position = int64(i + 1)
				places[id][measure].value = values[own]
			}
		}
	}
	return nil
}

// descending returns the indexes of values, highest value first, then lowest index.
func descending(values []float64) []int32 {
	order := make([]int32, len(values))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) })
	return order
}

// meanPlaces ranks the shared hosts among themselves. Ties get the mean of their places:
// a table breaks them by name, which would pass for agreement.
func meanPlaces(shared []int32, places []place, measure int) []float64 {
	values := make([]float64, len(shared))
	means := make([]float64, len(shared))
	for i, id := range shared {
		values[i] = places[id][measure].value
	}
	order := descending(values)
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && values[order[end]] == values[order[start]] {
			end++
		}
		for _, i := range order[start:end] {
			means[i] = float64(start+1+end) / 2
		}
	}
	return means
}

// correlation is Pearson's, of two lists of places.
func correlation(a, b []float64) *float64 {
	var product, squaresA, squaresB float64
	mean := float64(len(a)+1) / 2
	for i := range a {
		x, y := a[i]-mean, b[i]-mean
		product += x * y
		squaresA += x * x
		squaresB += y * y
	}
	if squaresA == 0 || squaresB == 0 {
		return nil
	}
	return new(product / math.Sqrt(squaresA*squaresB))
}

func (c *comparison) tops(shared []int32, measure int) []Top {
	tops := []Top{{K: 10}, {K: 100}, {K: 1000}}
	for i := range tops {
		top := &tops[i]
		for _, id := range shared {
			if max(c.places[0][id][measure].position, c.places[1][id][measure].position) <= top.K {
				top.Both++
			}
		}
		top.Share = share(top.Both, min(top.K, c.Hosts.Ours, c.Hosts.Theirs))
	}
	return tops
}

// findMovers goes by the ratio of places, since from 20th to 2nd is news and from 9,020th to 9,002nd is not.
func (c *comparison) findMovers(shared []int32, ours, theirs []float64) {
	mover := func(i int32) Mover {
		return Mover{c.held.Plain(c.graph.Node(int64(shared[i])).Name), ours[i], theirs[i]}
	}
	largest := func(from, to []float64) []Mover {
		gains := make([]float64, len(shared))
		movers := []Mover{}
		for i := range gains {
			gains[i] = from[i] / to[i]
		}
		for _, i := range descending(gains)[:min(moverCount, len(gains))] {
			if gains[i] > 1 {
				movers = append(movers, mover(i))
			}
		}
		return movers
	}
	c.Ranks.Risers = largest(theirs, ours)
	c.Ranks.Fallers = largest(ours, theirs)
	for i := 0; i < len(shared); i += (len(shared)-1)/sampleSize + 1 {
		c.Ranks.sample = append(c.Ranks.sample, mover(int32(i)))
	}
}
