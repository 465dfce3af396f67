// Package graphfile opens whatever a command accepts as a graph, at the level asked
// for, and writes it in other formats.
package graphfile
