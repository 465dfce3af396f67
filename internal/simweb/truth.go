package simweb

// These are the textbook definitions, kept apart from package graph's fast ones so
// that each checks the other. links[i] lists the nodes that i links to.

// PageRank returns each node's PageRank, with a damping of 0.85.
func PageRank(links [][]int) []float64 {
	n := float64(len(links))
	rank := make([]float64, len(links))
	for i := range rank {
		rank[i] = 1 / n
	}
	for range 150 {
		next, everywhere := make([]float64, len(links)), 0.15/n
		for from, targets := range links {
			if len(targets) == 0 {
				everywhere += 0.85 * rank[from] / n
			}
			for _, to := range targets {
				next[to] += 0.85 * rank[from] / float64(len(targets))
			}
		}
		for i := range next {
			rank[i] = next[i] + everywhere
		}
	}
	return rank
}

// Harmonic returns each node's harmonic centrality over the paths that lead to it.
func Harmonic(links [][]int) []float64 {
	centrality := make([]float64, len(links))
	for start := range links {
		distance := map[int]int{start: 0}
		for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
			for _, to := range links[queue[0]] {
				if _, seen := distance[to]; !seen {
					distance[to] = distance[queue[0]] + 1
					queue = append(queue, to)
					centrality[to] += 1 / float64(distance[to])
				}
			}
		}
	}
	return centrality
}
