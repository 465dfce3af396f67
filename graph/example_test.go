package graph_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/parser"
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

func ExampleGraph_Harmonic() {
	ctx := context.Background()
	g, err := graph.Load(ctx, adjacency{{1}, {2}, {0}})
	if err != nil {
		log.Fatal(err)
	}
	_, stdErr, err := g.Harmonic(ctx, 4096) // registers, which makes it an estimate
	fmt.Println(stdErr, err)
	// Output: 0.01625 <nil>
}

func ExampleGraph_Stats() {
	g, err := graph.Load(context.Background(), adjacency{{1}, {0, 2}, {}})
	if err != nil {
		log.Fatal(err)
	}
	s := g.Stats()
	fmt.Println(s.Components, s.LargestComponent, s.Dangling)
	// Output: 2 2 1
}

func ExampleGraph_Find() {
	g, err := graph.Load(context.Background(), adjacency{{1, 2}, {2}, {}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Find(1, 2))
	// Output: 2 true
}

func ExampleRanks_WriteTable() {
	ctx := context.Background()
	g, err := graph.Load(ctx, adjacency{{1}, {0}})
	if err != nil {
		log.Fatal(err)
	}
	ranks, err := g.Rank(ctx, graph.Exact)
	if err == nil {
		err = ranks.WriteTable(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// #harmonicc_pos	#harmonicc_val	#pr_pos	#pr_val	#host_rev
	// 1	1.0	1	0.5	org.site0
	// 2	1.0	2	0.5	org.site1
}

// List the pages behind the edges to one host.
func ExampleSorted_Witnesses() {
	ctx := context.Background()
	hosts, err := graph.Build(ctx, "out", graph.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer hosts.Close()
	err = hosts.Witnesses(ctx, func(page parser.URL, _, to string) error {
		if to == "com.example.www" {
			fmt.Println(page)
		}
		return nil
	})
	if err != nil {
		log.Print(err)
	}
}
