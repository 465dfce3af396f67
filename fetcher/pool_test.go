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
		p, displaces := newPool(8), false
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
				p.put(u, conn, displaces)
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
		round(20, 28)
		displaces = true
		round(30, 32)
		if reused := round(30, 32); reused != 2 || p.byHost.Len() != 8 {
			t.Errorf("2 hosts that come straight back reused %d connections, and the pool holds %d", reused, p.byHost.Len())
		}
	})
}
