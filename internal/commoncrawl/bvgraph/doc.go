// Package bvgraph reads and writes WebGraph's BVGraph format (Boldi and Vigna, 2004),
// in one pass and with memory for only a few successor lists.
//
// A .graph file is a run of bits with no header. Each node has its out-degree; a
// reference to one of the last few lists, with the blocks to copy from it; intervals of
// consecutive successors; and the residuals, as gaps. The .properties file holds the
// counts and the parameters, and the .offsets file each node's position.
package bvgraph
