// Package graph makes page, host and domain graphs of a crawl, and ranks them.
//
// A graph has two forms. A [Source] is read from start to end and may be of any size:
// [Build] makes one from a crawl's edge store, and [Fold] one from another, both by
// sorting on disk. A [Graph] is a Source loaded into memory, where it can be ranked
// and measured.
//
// Every result is repeatable: the same input gives the same bits, on any number of cores.
package graph
