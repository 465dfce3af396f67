package fetcher

import (
	"fmt"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestFullPoolStillReusesConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(8)
		round := func(from, to int) (reused int) {
			for host := from; host < to; host++ {
				u := parser.URL(fmt.Sprintf("http://h%d.example/", host))
				conn, ok := p.take(u, netip.Addr{})
				if ok {
					reused++
				} else {
					socket, _ := net.Pipe()
					conn = &connection{Conn: socket, socket: socket, origin: u.Origin()}
				}
				p.put(u, conn)
			}
			time.Sleep(2 * time.Second)
			return reused
		}
		round(0, 10)
		if reused := round(0, 10); reused != 8 {
			t.Errorf("10 hosts that take turns reused %d of 8 connections", reused)
		}
		time.Sleep(keptTime)
		round(10, 15)
		if reused := round(10, 15); reused != 5 || p.byHost.Len() != 8 {
			t.Errorf("5 new hosts reused %d connections, and the pool holds %d", reused, p.byHost.Len())
		}
	})
}
