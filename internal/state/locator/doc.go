// Package locator finds the journal entries about a host, an address or a URL, and
// those that link to a URL, without reading the others, even while a crawl runs.
//
// It keeps two tables (table.go). Each has a row for every visit that left records, and
// for every start, command and new WARC file. A row is the entry's offset and a Bloom
// filter: of what the entry is about (topic.go, 24 bytes a row), or of what it links to
// (links.go, 2 bytes a link). A search reads all the rows of one table.
//
// The files are only a cache. They are never synced, they may lag behind the journal or
// be missing, and a search reads from the journal whatever they lack.
package locator
