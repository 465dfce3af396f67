package compare

import "github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"

// Result is the summary of a comparison. Hosts are whatever the level's nodes are.
type Result struct {
	Level    release.Level  `json:"level"`
	Naming   release.Naming `json:"naming"` // that both graphs were brought to
	Ours     Side           `json:"ours"`
	Theirs   Side           `json:"theirs"`
	Hosts    Overlap        `json:"hosts"`
	NewHosts *NewHosts      `json:"new_hosts,omitempty"` // if ours is a crawl
	Edges    *Edges         `json:"edges,omitempty"`
	Ranks    *Ranks         `json:"ranks,omitempty"`
	Notes    []string       `json:"notes,omitempty"` // why edges or ranks are left out
	Files    []string       `json:"files,omitempty"`
}

// Side is what the naming did to one graph.
type Side struct {
	Graph        string `json:"graph"`
	Folded       Names  `json:"folded"`  // lost their www.
	Dropped      Names  `json:"dropped"` // cannot be in a release
	DroppedEdges int64  `json:"dropped_edges"`
}

// Names counts names, and shows the first few.
type Names struct {
	Count    int64    `json:"count"`
	Examples []string `json:"examples,omitempty"`
}

func (n *Names) add(name string) {
	n.Count++
	if n.Count <= 5 {
		n.Examples = append(n.Examples, name)
	}
}

// Overlap compares two sets.
type Overlap struct {
	Ours    int64   `json:"ours"`
	Theirs  int64   `json:"theirs"`
	Both    int64   `json:"both"`
	New     int64   `json:"new"` // only in ours
	Jaccard float64 `json:"jaccard"`
}

func overlap(ours, theirs, both int64) Overlap {
	return Overlap{ours, theirs, both, ours - both, share(both, ours+theirs-both)}
}

// Edges compares the edges.
type Edges struct {
	Overlap
	// Missing counts those only in theirs that leave a host which we crawled.
	Missing int64 `json:"missing"`
	// JaccardCrawled leaves out their edges from other hosts, which we could not have seen.
	JaccardCrawled float64 `json:"jaccard_crawled"`
}

// Ranks compares the ranks of the hosts that both graphs rank.
type Ranks struct {
	Shared   int64     `json:"shared"`
	Harmonic Agreement `json:"harmonic"`
	PageRank Agreement `json:"pagerank"`
	// Risers stand higher with us than with them, by harmonic centrality, and Fallers lower.
	Risers  []Mover `json:"risers"`
	Fallers []Mover `json:"fallers"`

	sample []Mover // for the plot
}

// Agreement is how alike the graphs are by one measure.
type Agreement struct {
	// Spearman is nil if either graph gives all shared hosts the same value.
	Spearman *float64 `json:"spearman"`
	Top      []Top    `json:"top"`
}

// Top is how many hosts are among the first K of both graphs.
type Top struct {
	K     int64   `json:"k"`
	Both  int64   `json:"both"`
	Share float64 `json:"share"`
}

// Mover is a host's two places among the shared hosts. Tied hosts share the mean of theirs.
type Mover struct {
	Host   string  `json:"host"`
	Ours   float64 `json:"ours"`
	Theirs float64 `json:"theirs"`
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }
