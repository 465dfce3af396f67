package hosts

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// maxPicked is the most nodes that are joined in memory, which spares sorting the rest.
const maxPicked = 100_000

// Enrich calls use for the best limit nodes, or all if that is 0, in rank order.
func (s Source) Enrich(ctx context.Context, limit int, use func(Row) error) error {
	use = Limit(limit, use)
	switch {
	case !s.Degrees && len(s.Crawls) == 0:
		return s.Release.Ranks(ctx, s.Level, func(rank release.Rank) error { return use(NewRow(rank)) })
	case limit == 0 || limit > maxPicked:
		return release.UnlessStopped(s.enrichAll(ctx, use))
	}
	ranks, err := s.Release.Top(ctx, release.Query{Level: s.Level, N: limit})
	if err != nil {
		return err
	}
	return release.UnlessStopped(s.Describe(ctx, ranks, use))
}

// Limit makes a scan's callback stop the scan after n rows, unless n is 0.
func Limit[Row any](n int, use func(Row) error) func(Row) error {
	return func(row Row) error {
		err := use(row)
		n--
		if n == 0 && err == nil {
			return release.ErrStop
		}
		return err
	}
}

// Describe calls use for each of a few ranks, in their order. Of the index it reads
// only what may hold them.
func (s Source) Describe(ctx context.Context, ranks []release.Rank, use func(Row) error) error {
	picked := make(map[string]*Joiner, len(ranks))
	hosts := []string{}
	for _, rank := range ranks {
		picked[rank.Name] = &Joiner{node: node{name: rank.Name}}
		hosts = append(hosts, release.Reverse(rank.Name))
		if s.Release.StripsWWW() {
			hosts = append(hosts, "www."+release.Reverse(rank.Name))
		}
	}
	if s.Level == release.Domain {
		hosts = nil // a domain's hosts are not known beforehand
	}
	err := s.measure(ctx, hosts, func(fact []byte) {
		if j := picked[string(FactName(fact))]; j != nil {
			_ = j.Add(fact) // only a fact about another name can fail
		}
	})
	for _, rank := range ranks {
		var row Row
		if err == nil {
			row, err = s.row(rank, &picked[rank.Name].node)
		}
		if err == nil {
			err = use(row)
		}
	}
	return err
}

// measure emits, one at a time, the facts other than ranks.
func (s Source) measure(ctx context.Context, hosts []string, emit func(fact []byte)) error {
	scan, err := s.Scan(ctx) // first, so that a wrong crawl fails at once
	if err == nil && s.Degrees {
		err = s.DegreeFacts(ctx, emit)
	}
	if err != nil || len(s.Crawls) == 0 {
		return err
	}
	scan.Hosts, emit = hosts, oneAtATime(emit)
	return scan.Run(ctx, func(_ string, read ccindex.Tallies) error { return s.CaptureFacts(read, emit) })
}

func oneAtATime(emit func(fact []byte)) func([]byte) {
	var mu sync.Mutex
	return func(fact []byte) {
		mu.Lock()
		defer mu.Unlock()
		emit(fact)
	}
}

// enrichAll sorts facts by name to join them, and again with each node's rank in front.
func (s Source) enrichAll(ctx context.Context, use func(Row) error) error {
	client := s.Release.Servers().Client
	byName, byRank := newSorter(client), newSorter(client)
	defer byName.Close()
	defer byRank.Close()
	if err := s.RankFacts(ctx, byName.Add); err != nil {
		return err
	}
	if err := s.measure(ctx, nil, byName.Add); err != nil {
		return err
	}
	fact := make([]byte, 0, 1<<10)
	err := byName.drain(ctx, "joining", 0, &Joiner{use: func(n *node) error {
		for _, rank := range n.ranks {
			fact = binary.BigEndian.AppendUint64(fact[:0], uint64(rank.HarmonicPos))
			byRank.Add(appendRank(fact, rank))
			if d := n.degrees; d != nil {
				byRank.Add(appendNumbers(startFact(fact, n.name, degreesFact), d.NodeID, d.InDegree, d.OutDegree))
			}
			if n.tally.Captures > 0 {
				byRank.Add(n.tally.Append(startFact(fact, n.name, capturesFact)))
			}
		}
		return byRank.Err()
	}})
	if err != nil {
		return err
	}
	return byRank.drain(ctx, "writing", 8, s.Join(use))
}
