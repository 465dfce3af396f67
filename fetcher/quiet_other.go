//go:build !unix

package fetcher

import "net"

// isQuiet cannot look without blocking here. A closed connection is found by the
// next request, which fails as [Stale].
func isQuiet(net.Conn) bool { return true }
