// Package export writes the latest capture of a crawl's pages as a dataset: their text in
// JSON lines, Parquet or WET, or their records in one WARC file.
//
// No format holds what a block covers, and no text holds what its site reserves, unless
// that is asked for. Pages come out in the order of their visits, on any number of cores.
package export
