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
// Nothing here is safe for concurrent use.
package frontier
