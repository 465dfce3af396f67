// Package cookie keeps each site's cookies, and finds the way through a cookie wall: redirects
// that set a cookie and let only those pass who return it.
//
// It follows RFC 6265. net/http/cookiejar does too, but reads the clock and cannot be stored,
// and a jar here must come out the same whenever the journal is replayed.
package cookie
