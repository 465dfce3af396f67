package fetcher

import (
	"fmt"
	"net/netip"
	"strings"
)

// guard refuses a host that is not on the public internet. addr is zero where a
// proxy resolves the name; then only what the name itself shows can be judged.
func (c *Client) guard(host string, addr netip.Addr) error {
	if c.options.AllowPrivate {
		return nil
	}
	if literal, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && !isPublic(literal) {
		addr = literal
	}
	switch {
	case addr.IsValid() && !isPublic(addr):
		host = addr.String()
	case host != "localhost" && !strings.HasSuffix(host, ".localhost"):
		return nil
	}
	return &Error{Cause: Private, Err: fmt.Errorf("%s is not a public address; set network.allow_private to crawl it", host)}
}

// isPublic follows IANA's special-purpose address registries. An IPv6 address
// that carries an IPv4 one is judged by that.
func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return false
	}
	if addr.Is4() {
		switch b := addr.As4(); {
		case b[0] == 0, // "this network"
			b[0] == 100 && b[1]&0xc0 == 64,        // carrier-grade NAT
			b[0] == 192 && b[1] == 0 && b[2] == 0, // protocol assignments
			b[0] == 198 && b[1]&0xfe == 18,        // benchmarking
			b[0] >= 240:                           // reserved
			return false
		}
		return true
	}
	switch b := addr.As16(); {
	case string(b[:12]) == "\x00\x64\xff\x9b\x00\x00\x00\x00\x00\x00\x00\x00": // NAT64
		return isPublic(netip.AddrFrom4([4]byte(b[12:])))
	case b[0] == 0x20 && b[1] == 0x02: // 6to4
		return isPublic(netip.AddrFrom4([4]byte(b[2:6])))
	default: // 2000::/3, less Teredo
		return b[0]&0xe0 == 0x20 && string(b[:4]) != "\x20\x01\x00\x00"
	}
}
