// Package hosts answers questions about the nodes of a release: their ranks, their
// degrees, their captures in Common Crawl's index, and the join of the three.
//
// The three sources come in three orders, and each is too large for a map. So each is
// turned into facts: byte strings that start with a node's reversed name. Sorting
// facts, on disk, brings together all that is known of a node, and a [Joiner] makes a
// [Row] of them. Only the degree counters, eight bytes a node, grow with the graph.
package hosts
