package graph

// Stats holds the main figures of WebGraph's .stats file, under its names.
type Stats struct {
	Nodes int64 `json:"nodes"`
	Arcs  int64 `json:"arcs"`
	Loops int64 `json:"loops"`

	MinOutDegree     int64   `json:"minoutdegree"`
	MaxOutDegree     int64   `json:"maxoutdegree"`
	MaxOutDegreeNode int64   `json:"maxoutdegreenode"`
	Dangling         int64   `json:"dangling"` // nodes with no edge out
	Terminal         int64   `json:"terminal"` // nodes with no edge to another
	PercentDangling  float64 `json:"percdangling"`
	AverageOutDegree float64 `json:"avgoutdegree"`

	MinInDegree     int64   `json:"minindegree"`
	MaxInDegree     int64   `json:"maxindegree"`
	MaxInDegreeNode int64   `json:"maxindegreenode"`
	AverageInDegree float64 `json:"avgindegree"`

	Components       int64   `json:"sccs"` // strongly connected
	LargestComponent int64   `json:"maxsccsize"`
	PercentLargest   float64 `json:"percmaxscc"`
	LeastComponent   int64   `json:"minsccsize"`
}

// Stats measures the graph.
func (g *Graph) Stats() Stats {
	s := Stats{Nodes: int64(g.Len()), Arcs: int64(len(g.out.ids))}
	if s.Nodes == 0 {
		return s
	}
	s.MinOutDegree = s.Arcs
	s.MinInDegree = s.Arcs
	s.LeastComponent = s.Nodes
	for node := range s.Nodes {
		out := int64(len(g.out.of(int(node))))
		in := int64(len(g.in.of(int(node))))
		s.MinOutDegree = min(s.MinOutDegree, out)
		s.MinInDegree = min(s.MinInDegree, in)
		if out > s.MaxOutDegree {
			s.MaxOutDegree, s.MaxOutDegreeNode = out, node
		}
		if in >= s.MaxInDegree { // WebGraph names the first for one side, and the last for the other
			s.MaxInDegree, s.MaxInDegreeNode = in, node
		}
		_, hasLoop := g.Find(node, node)
		if hasLoop {
			s.Loops++
		}
		if out == 0 {
			s.Dangling++
		}
		if out == 0 || out == 1 && hasLoop {
			s.Terminal++
		}
	}
	g.components(func(size int64) {
		s.Components++
		s.LargestComponent = max(s.LargestComponent, size)
		s.LeastComponent = min(s.LeastComponent, size)
	})
	nodes := float64(s.Nodes)
	s.PercentDangling = 100 * float64(s.Dangling) / nodes
	s.PercentLargest = 100 * float64(s.LargestComponent) / nodes
	s.AverageOutDegree = float64(s.Arcs) / nodes
	s.AverageInDegree = float64(s.Arcs) / nodes
	return s
}

// components calls found with the size of each strong component. It is Tarjan's
// algorithm with its own stack, since a path can be as long as the graph.
func (g *Graph) components(found func(size int64)) {
	const done = ^uint32(0)
	type call struct{ node, place, edge uint32 }
	var (
		low   = make([]uint32, g.Len()) // the least place in open that a node reaches, from 1; 0 if unseen
		open  []uint32                  // seen, and in no component yet
		calls []call
	)
	enter := func(node uint32) {
		open = append(open, node)
		low[node] = uint32(len(open))
		calls = append(calls, call{node: node, place: uint32(len(open))})
	}
	for root := range low {
		if low[root] == 0 {
			enter(uint32(root))
		}
		for len(calls) > 0 {
			c := &calls[len(calls)-1]
			if successors := g.out.of(int(c.node)); int(c.edge) < len(successors) {
				if to := successors[c.edge]; low[to] == 0 {
					enter(to) // the same edge is looked at again on return
				} else {
					low[c.node] = min(low[c.node], low[to])
					c.edge++
				}
				continue
			}
			if low[c.node] == c.place {
				members := open[c.place-1:]
				for _, member := range members {
					low[member] = done
				}
				found(int64(len(members)))
				open = open[:c.place-1]
			}
			calls = calls[:len(calls)-1]
		}
	}
}
