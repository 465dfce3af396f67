// Package ccindex sums up Common Crawl's columnar index of captures, host by host.
//
// The index of one crawl is hundreds of Parquet files and gigabytes, of which a tally
// needs six narrow columns. A [Scan] first reads every footer, and from them plans
// which row groups can hold the wanted hosts; it then fetches the needed column
// chunks by range, neighbours together. Footers are cached, since the files never change.
package ccindex
