// Package frontier remembers which URLs a crawl knows, queues those still to be
// fetched, and decides whose turn it is.
//
// A [Frontier] gives each URL a [Label], kept in memory under a 64-bit key, and
// queues it on disk under its host, in one of 256 priority bands. A [Gate] orders
// the hosts, so that none is asked too soon and no address too often.
//
// A URL is pushed; its host is admitted to the gate; the gate gives the host a turn;
// the host's head URL is fetched and relabelled, which is what removes it from the
// queue; and the host is admitted again, for a later time.
//
// Nothing here is safe for concurrent use.
package frontier
