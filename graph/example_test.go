package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sidecrawl/sidecrawl/graph"
)

// Rank the domains of a crawl, leaving out nofollow links.
func Example() {
	ctx := context.Background()
	hosts, err := graph.Build(ctx, "out", graph.Options{SkipNofollow: true})
	if err != nil {
		log.Print(err)
		return
	}
	defer hosts.Close()
	domains, err := graph.Fold(ctx, hosts, graph.Domains())
	if err != nil {
		log.Print(err)
		return
	}
	defer domains.Close()
	g, err := graph.Load(ctx, domains)
	if err != nil {
		log.Print(err)
		return
	}
	ranks, err := g.PageRank(ctx)
	if err != nil {
		log.Print(err)
		return
	}
	for id, rank := range ranks {
		fmt.Println(g.Node(int64(id)).Name, rank)
	}
}

func ExampleGraph_Rank() {
	ctx := context.Background()
	g, err := graph.Load(ctx, adjacency{{1}, {2}, {}}) // any Source will do
	if err != nil {
		log.Fatal(err)
	}
	ranks, err := g.Rank(ctx, graph.Exact)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", ranks.Harmonic, ranks.PageRank)
	// Output: [0.00 1.00 1.50] [0.18 0.34 0.47]
}
