package fetcher

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
)

// Resolve returns the addresses of host that may be dialled, in a stable order
// that alternates between IPv4 and IPv6. There is at least one unless the error,
// an [*Error], is set. Callers cache the answer.
func (c *Client) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return []netip.Addr{addr.Unmap()}, c.guard(host, addr)
	}
	if err := c.guard(host, netip.Addr{}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	found, err := c.options.Lookup(ctx, host)
	if err != nil {
		return nil, classify(ctx, err)
	}

	var v4, v6 []netip.Addr
	refusal := error(&Error{Cause: NoSuchHost, Err: errors.New("the name has no address")})
	for _, addr := range slices.SortedFunc(slices.Values(found), netip.Addr.Compare) {
		addr = addr.Unmap()
		if err := c.guard(host, addr); err != nil {
			refusal = err
		} else if addr.Is4() {
			v4 = append(v4, addr)
		} else {
			v6 = append(v6, addr)
		}
	}
	var addrs []netip.Addr
	for i := range max(len(v4), len(v6)) {
		for _, family := range [][]netip.Addr{v4, v6} {
			if i < len(family) {
				addrs = append(addrs, family[i])
			}
		}
	}
	if len(addrs) == 0 {
		return nil, refusal
	}
	return addrs, nil
}

// newLookup asks the given servers in turn, or the system's resolver.
func newLookup(servers []string) func(context.Context, string) ([]netip.Addr, error) {
	resolver := new(net.Resolver)
	if len(servers) > 0 {
		var turn atomic.Uint32
		resolver.PreferGo = true
		resolver.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, servers[int(turn.Add(1))%len(servers)])
		}
	}
	return func(ctx context.Context, host string) ([]netip.Addr, error) {
		if len(servers) > 0 && strings.Contains(host, ".") {
			host += "." // this machine's search domains mean nothing to those servers
		}
		addrs, err := resolver.LookupNetIP(ctx, "ip", host)
		if failure, ok := errors.AsType[*net.DNSError](err); ok && len(servers) > 0 {
			named := *failure // which names the system's server, though that was never asked
			named.Server = strings.Join(servers, ", ")
			err = &named
		}
		return addrs, err
	}
}
