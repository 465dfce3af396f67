package graph

import "slices"

// lists holds, for each node, its ascending neighbours on one side.
type lists struct {
	starts []int // one more than there are nodes
	ids    []uint32
}

func (l lists) len() int { return len(l.starts) - 1 }

func (l lists) of(node int) []uint32 { return l.ids[l.starts[node]:l.starts[node+1]] }

// grouper makes lists by a counting sort: each pair is counted, and then each is placed.
// Element node+1 of next is where the node's next neighbour goes, so it ends as the starts.
type grouper struct {
	next []int
	ids  []uint32
}

func newGrouper(nodes int) *grouper { return &grouper{next: make([]int, nodes+2)} }

func (g *grouper) count(node uint32, neighbours int) { g.next[node+2] += neighbours }

func (g *grouper) makeRoom() {
	for i := 1; i < len(g.next); i++ {
		g.next[i] += g.next[i-1]
	}
	g.ids = make([]uint32, g.next[len(g.next)-1])
}

func (g *grouper) place(node, neighbour uint32) {
	g.ids[g.next[node+1]] = neighbour
	g.next[node+1]++
}

func (g *grouper) lists() lists { return lists{g.next[:len(g.next)-1], g.ids} }

// transposed returns the same edges, seen from their other ends.
func (l lists) transposed() lists {
	g := newGrouper(l.len())
	for _, node := range l.ids {
		g.count(node, 1)
	}
	g.makeRoom()
	for neighbour := range l.len() {
		for _, node := range l.of(neighbour) {
			g.place(node, uint32(neighbour))
		}
	}
	return g.lists()
}

// merged returns the edges between so many groups, given each node's, without those within one.
func (l lists) merged(groups int, groupOf []int64) lists {
	g := newGrouper(groups)
	for node, group := range groupOf {
		g.count(uint32(group), len(l.of(node)))
	}
	g.makeRoom()
	for node, group := range groupOf {
		for _, neighbour := range l.of(node) {
			g.place(uint32(group), uint32(groupOf[neighbour]))
		}
	}
	merged := g.lists()
	merged.rewrite(func(group int, list []uint32) []uint32 {
		return distinct(slices.DeleteFunc(list, func(id uint32) bool { return int(id) == group }))
	})
	return merged
}

// rewrite replaces each list with what edit leaves of it.
func (l *lists) rewrite(edit func(node int, list []uint32) []uint32) {
	kept := 0
	for node := range l.len() {
		list := l.of(node)
		l.starts[node] = kept
		kept += copy(l.ids[kept:], edit(node, list))
	}
	l.starts[l.len()] = kept
	l.ids = l.ids[:kept]
}

func distinct(list []uint32) []uint32 {
	slices.Sort(list)
	return slices.Compact(list)
}
