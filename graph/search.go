package graph

import "math/bits"

const batchSize = 256

// sourceSet has a bit for each source of a batch. Unlike an array, four fields stay in registers.
type sourceSet struct{ a, b, c, d uint64 }

func setOf(bit int) sourceSet {
	var words [4]uint64
	words[bit/64] = 1 << (bit % 64)
	return sourceSet{words[0], words[1], words[2], words[3]}
}

func (s sourceSet) with(t sourceSet) sourceSet {
	return sourceSet{s.a | t.a, s.b | t.b, s.c | t.c, s.d | t.d}
}

func (s sourceSet) without(t sourceSet) sourceSet {
	return sourceSet{s.a &^ t.a, s.b &^ t.b, s.c &^ t.c, s.d &^ t.d}
}

func (s sourceSet) isEmpty() bool { return s.a|s.b|s.c|s.d == 0 }

func (s sourceSet) len() int {
	return bits.OnesCount64(s.a) + bits.OnesCount64(s.b) + bits.OnesCount64(s.c) + bits.OnesCount64(s.d)
}

// search is the memory of one worker's breadth-first searches. Between runs every set is empty.
type search struct {
	*reduced
	one  uint64
	sums []uint64

	all     sourceSet
	reached []sourceSet // for each node, who has reached it
	marked  []uint32    // the nodes that any has

	// Only a source passes anything on: in each step, what reached it in the one before.
	front    []arrival
	arriving []sourceSet // by source, in this step
	arrived  []uint32    // the sources of which that is not empty
}

type arrival struct {
	node uint32
	from sourceSet
}

func (r *reduced) newSearch(one uint64) *search {
	return &search{
		reduced: r, one: one,
		sums: make([]uint64, r.len()), reached: make([]sourceSet, r.len()), arriving: make([]sourceSet, r.sources),
	}
}

// run adds to the sums what the sources from start to end give each node.
func (s *search) run(start, end int) {
	s.all = sourceSet{}
	for bit := range end - start {
		s.all = s.all.with(setOf(bit))
		s.arrive(uint32(start+bit), setOf(bit), 0)
	}
	for distance := uint64(1); len(s.arrived) > 0; distance++ {
		edges := s.advance()
		if 4*edges > s.len()+len(s.in.ids) {
			s.pull(s.one / distance)
		} else {
			s.push(s.one / distance)
		}
	}
	for _, node := range s.marked {
		s.reached[node] = sourceSet{}
	}
	s.marked = s.marked[:0]
}

// advance makes the last step's arrivals the front, and returns the number of its edges.
func (s *search) advance() (edges int) {
	s.front = s.front[:0]
	for _, node := range s.arrived {
		s.front = append(s.front, arrival{node, s.arriving[node]})
		s.mark(node, s.arriving[node])
		s.arriving[node] = sourceSet{}
		edges += len(s.out.of(int(node)))
	}
	s.arrived = s.arrived[:0]
	return edges
}

// arrive counts those of from that reach a node for the first time. A source is marked only
// when the step is over, or they would go on through it in the same step.
func (s *search) arrive(node uint32, from sourceSet, weight uint64) {
	fresh := from.without(s.reached[node])
	switch {
	case fresh.isEmpty():
		return
	case int(node) >= s.sources:
		s.mark(node, fresh)
	default:
		pending := s.arriving[node]
		if pending.isEmpty() {
			s.arrived = append(s.arrived, node)
		}
		s.arriving[node] = pending.with(fresh)
		fresh = fresh.without(pending)
	}
	s.sums[node] += weight * uint64(fresh.len())
}

func (s *search) mark(node uint32, fresh sourceSet) {
	known := s.reached[node]
	if known.isEmpty() {
		s.marked = append(s.marked, node)
	}
	s.reached[node] = known.with(fresh)
}

// push takes a step by following the front's edges.
func (s *search) push(weight uint64) {
	for _, a := range s.front {
		for _, to := range s.out.of(int(a.node)) {
			s.arrive(to, a.from, weight)
		}
	}
}

// pull takes the same step from the other side, which is quicker for a front that has many of
// the edges, since a node can stop looking once all sources have reached it (Beamer, 2012).
// Whatever had reached a neighbour before the last step has reached the node already.
func (s *search) pull(weight uint64) {
	const betweenLooks = 16
	for node, union := range s.reached {
		if s.all.without(union).isEmpty() {
			continue
		}
		parents := s.in.of(node)
		for len(parents) > 0 && !s.all.without(union).isEmpty() {
			n := min(len(parents), betweenLooks)
			union = union.withAll(s.reached, parents[:n])
			parents = parents[n:]
		}
		s.arrive(uint32(node), union, weight)
	}
}

func (s sourceSet) withAll(sets []sourceSet, places []uint32) sourceSet {
	for _, place := range places {
		s = s.with(sets[place])
	}
	return s
}
