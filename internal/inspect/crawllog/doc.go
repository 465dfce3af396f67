// Package crawllog lists what became of each URL whose turn has come, in a crawl that
// runs, has stopped or was killed. It reads no WARC file.
//
// The state says which visit stands for a URL, its least hop, the entry that led to it and
// what it nearly duplicates. The journal has the rest. Each lies in an order of its own,
// so they are joined by sorting, which spills to disk (join.go). The journal is then read
// in order, once for the sources (source.go) and once for the pages (page.go).
// Memory grows only by a few dozen bytes an origin.
package crawllog
