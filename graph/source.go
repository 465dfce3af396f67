package graph

import "context"

// Source is a graph that can be read in order, more than once.
type Source interface {
	// Nodes calls use for each node, by id from 0, until it returns an error.
	Nodes(ctx context.Context, use func(Node) error) error
	// Edges calls use for each edge, in any order, until it returns an error.
	Edges(ctx context.Context, use func(from, to int64) error) error
}

// Node is a page, a host or a domain.
type Node struct {
	ID int64
	// Name is a page's URL, or else a name with its labels reversed: com.example.www.
	Name  string
	State State
	Hosts int64 // of a domain; otherwise 0
}

// State is how far a crawl got with a node. A host has the highest state of its
// pages, and a domain that of its hosts.
type State uint8

// The states.
const (
	Unknown State = iota // graph files do not say
	Linked               // no page of it was requested
	Failed               // it gave no answer, or only error statuses
	Dropped              // a URL that answered with no page to keep: a redirect, noindex, an asset, a sitemap
	Crawled              // a page that was kept, or a host that answered for a page
)

func (s State) String() string {
	if s > Crawled {
		s = Unknown
	}
	return [...]string{"unknown", "linked", "failed", "dropped", "crawled"}[s]
}
