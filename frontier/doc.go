// Package frontier remembers which URLs a crawl knows, queues those still to be
// fetched, and decides whose turn it is.
//
// A [Frontier] keeps the URLs, each under its host. A [Gate] orders the hosts, so that
// none is asked too soon and no address too often.
//
// A URL is added; its host is admitted to the gate; the gate gives the host a turn; the
// host's first URL is fetched and marked done; and the host is admitted again, for a
// later time.
//
// [Frontier.Add], [Frontier.Peek] and [Frontier.Done] are all that a breadth-first crawl
// needs. They are made of the calls that sidecrawl itself uses for retries, revisits and
// priorities: each URL has a [Label], kept in memory under a 64-bit key, and is pushed as an
// [Item] into one of its host's 256 bands. Relabelling a URL is what removes it from its queue.
//
// Nothing here is safe for concurrent use.
package frontier
