// Package fetcher makes single HTTP/1.1 requests and returns the bytes that were
// sent and received, as an archive needs them.
//
// It owns name resolution, the guard against private addresses, proxies, TLS and
// kept-alive connections. It never follows a redirect, retries or waits: each of
// those is another request, and the caller decides when one is polite. Its only
// request of its own is for an intermediate certificate that a server left out.
package fetcher
