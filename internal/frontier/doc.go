// Package frontier is the storage behind the public package of the same name, with all
// that a crawl needs of it: revisits, retries, priorities, and a commit shared with the
// rest of the crawl's state.
//
// A [Frontier] gives each URL a [Label], kept in memory under a 64-bit key, and queues
// it on disk under its host, in one of 256 priority bands. Relabelling a URL is what
// removes it from its queue.
//
// Nothing here is safe for concurrent use.
package frontier
