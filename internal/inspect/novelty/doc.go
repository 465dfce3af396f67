// Package novelty tells which of a crawl's pages some sources lack.
//
// The crawl's documents are sorted by key on disk, and then looked up a batch at a time, so
// that each block of an index is read once. They are read twice: first to say what the
// lookups will take, then to make them. An interrupted run loses nothing but time, since
// what it downloaded is cached and a sample is the same each time.
package novelty
