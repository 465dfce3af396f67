// Package urlindex answers whether a source holds a URL: a crawl of Common Crawl, a
// copy of its index, a crawl folder, or a CDX file.
//
// A source holds a URL if it has a capture under the URL's key, with status 200 or as a
// revisit. Keys are Common Crawl's for every source, so all agree on which URLs are one.
//
// Common Crawl's index is in ZipNum form: sorted lines, in gzip members of 3,000 called
// blocks, in 300 shards, and a summary (cluster.idx) with the first key and the place of
// each block. Only the summary and the blocks that keys fall in are read, and both are
// cached. Folders and CDX files are sorted by key into a table in the cache, once.
package urlindex
