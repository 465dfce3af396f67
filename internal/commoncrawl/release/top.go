package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// Query picks the best rows of a rank table.
type Query struct {
	Level        Level
	N            int
	ByPageRank   bool
	Suffixes     []string // whole labels, such as "ac.uk"; any if empty
	MaxPerDomain int      // 0 is no limit
	// Accepts, if set, is asked about each name that would otherwise be picked.
	Accepts func(reversed string) bool
}

// Check reports a suffix that is not one.
func (q Query) Check() error {
	_, err := suffixFilter(q.Suffixes)
	return err
}

// Top returns the best q.N rows, best first, and reads no more of the table than it must.
func (r *Release) Top(ctx context.Context, q Query) ([]Rank, error) {
	matches, err := suffixFilter(q.Suffixes)
	if err != nil || q.N <= 0 {
		return nil, err
	}
	position := func(r Rank) int64 { return r.HarmonicPos }
	if q.ByPageRank {
		position = func(r Rank) int64 { return r.PageRankPos }
	}
	// Positions run from 1 with no gaps. So once every position up to some place has
	// been seen, the rows up to there are final, in whatever order the table is.
	var (
		best    = newShortlist(q, position)
		settled int64
		ahead   []uint64 // a bit for each position seen
	)
	scan := r.scanRanks
	if q.ByPageRank || len(q.Suffixes) > 0 {
		scan = r.Ranks // which warns that it may be long
	}
	err = scan(ctx, q.Level, func(row Rank) error {
		at := position(row)
		if matches(row.Name) {
			best.offer(row)
		}
		if at < 1<<33 && (!best.isFull() || at <= best.worst()) {
			ahead = append(ahead, make([]uint64, max(0, int(at/64)+1-len(ahead)))...)
			ahead[at/64] |= 1 << (at % 64)
		}
		for next := settled + 1; int(next/64) < len(ahead) && ahead[next/64]&(1<<(next%64)) != 0; next++ {
			settled = next
		}
		if best.isFull() && best.worst() <= settled {
			return ErrStop
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return best.sorted(), nil
}

func suffixFilter(suffixes []string) (func(reversed string) bool, error) {
	var prefixes []string
	for _, suffix := range suffixes {
		name, err := ParseName(strings.TrimLeft(strings.TrimSpace(suffix), "*."))
		if err != nil {
			return nil, fmt.Errorf("suffix %w", err)
		}
		prefixes = append(prefixes, Reverse(name))
	}
	return func(reversed string) bool {
		return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool {
			rest, ok := strings.CutPrefix(reversed, prefix)
			return ok && (rest == "" || rest[0] == '.')
		})
	}, nil
}

// shortlist keeps the best rows offered so far, within the cap on each domain.
type shortlist struct {
	query    Query
	position func(Rank) int64
	rows     heap.Heap[*listed] // worst first
	byDomain map[string][]*listed
}

type listed struct {
	Rank
	domain string
	index  int
}

func newShortlist(q Query, position func(Rank) int64) *shortlist {
	isWorse := func(a, b *listed) bool { return position(a.Rank) > position(b.Rank) }
	return &shortlist{q, position, heap.New(isWorse, func(l *listed, i int) { l.index = i }), map[string][]*listed{}}
}

func (s *shortlist) isFull() bool { return s.rows.Len() >= s.query.N }
func (s *shortlist) worst() int64 { return s.position(s.rows.Min().Rank) }

func (s *shortlist) offer(row Rank) {
	if s.isFull() && s.position(row) >= s.worst() {
		return
	}
	if s.query.Accepts != nil && !s.query.Accepts(row.Name) {
		return
	}
	l := &listed{Rank: row}
	s.rows.Push(l)
	if s.query.MaxPerDomain > 0 {
		l.domain = DomainOf(Reverse(row.Name))
		s.byDomain[l.domain] = append(s.byDomain[l.domain], l)
		if peers := s.byDomain[l.domain]; len(peers) > s.query.MaxPerDomain {
			s.drop(slices.MaxFunc(peers, func(a, b *listed) int { return cmp.Compare(s.position(a.Rank), s.position(b.Rank)) }))
		}
	}
	if s.rows.Len() > s.query.N {
		s.drop(s.rows.Min())
	}
}

func (s *shortlist) drop(l *listed) {
	s.rows.Remove(l.index)
	if peers := slices.DeleteFunc(s.byDomain[l.domain], func(peer *listed) bool { return peer == l }); len(peers) > 0 {
		s.byDomain[l.domain] = peers
	} else {
		delete(s.byDomain, l.domain)
	}
}

func (s *shortlist) sorted() []Rank {
	rows := make([]Rank, s.rows.Len())
	for i := range slices.Backward(rows) {
		rows[i] = s.rows.Remove(0).Rank
	}
	return rows
}
