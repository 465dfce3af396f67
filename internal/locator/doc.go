// Package locator finds the journal entries about a host, an address or a URL
// without reading the others, even while a crawl runs.
//
// Its file has a row for each visit that left records, and for each start, command
// and new WARC file. A row is the entry's offset and a 128-bit Bloom filter of what
// the entry is about, as three little-endian words. A search reads every row, which
// for a million visits is 24 MB.
//
// The file is only a cache. It is never synced, it may lag behind the journal or be
// missing, and a search reads from the journal whatever it lacks.
package locator
