package crawl

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
)

const (
	// addrLifetime is how long a host keeps its address. Go's resolver does not tell TTLs.
	addrLifetime = 10 * time.Minute
	mostAddrs    = 16 // that are tried for one request
)

// deadEnd is an address at which no connection could be made.
type deadEnd struct {
	addr          netip.Addr
	cause, detail string
}

// locate gives a host that has been resolved the address that it last answered at or, if that went silent, the next.
func (lp *loop) locate(host string, addrs []netip.Addr, now time.Time) {
	var addr netip.Addr
	if len(addrs) > 0 {
		row := lp.ledger.View.Host(host)
		i := slices.Index(addrs, row.Addr)
		if i < 0 || row.IsAddrSilent {
			i++
		}
		addr = addrs[i%len(addrs)]
	}
	lp.gate.Locate(host, addr, now.Add(addrLifetime))
	lp.admit(host)
}

// tryNextAddress reports whether a request that could not connect goes to another of its host's
// addresses, in a turn at that one. The failure is stored only after the last, and is then
// that of an address where a server was, if there was one.
func (lp *loop) tryNextAddress(t *visit.Task, now time.Time) bool {
	host, v := t.Turn.Host, &t.Job.Visit
	tried := lp.deadEnds[host]
	delete(lp.deadEnds, host)
	isOurs := v.Cause == string(fetcher.Interrupted) || v.Cause == string(fetcher.Exhausted)
	if !t.Turn.Resolved || t.WasSent() || isOurs {
		return false
	}
	tried = append(tried, deadEnd{v.Addr, v.Cause, v.Detail})
	for _, addr := range t.Addrs[:min(len(t.Addrs), mostAddrs)] {
		if len(tried) < mostAddrs && !slices.ContainsFunc(tried, func(d deadEnd) bool { return d.addr == addr }) {
			lp.deadEnds[host] = tried
			lp.gate.Locate(host, addr, now.Add(addrLifetime))
			lp.admit(host)
			return true
		}
	}
	for _, cause := range []fetcher.Cause{fetcher.TLS, fetcher.Refused} {
		if i := slices.IndexFunc(tried, func(d deadEnd) bool { return d.cause == string(cause) }); i >= 0 {
			v.Addr, v.Cause, v.Detail = tried[i].addr, tried[i].cause, tried[i].detail
			break
		}
	}
	return false
}
