package fetcher

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestResponsesThatAreHeldShareNoMemory(t *testing.T) {
	bodyOf := func(size int) string { return strings.Repeat(fmt.Sprintf("%07d ", size), size/8) }
	c := piped(t, Options{}, func(conn net.Conn, _ string) {
		for head := readHead(conn); head != ""; head = readHead(conn) {
			var size int
			if _, err := fmt.Sscanf(head, "GET /%d ", &size); err != nil {
				t.Error(err)
			}
			if size%16 == 0 {
				send(conn, fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", size, bodyOf(size)))
				continue
			}
			send(conn, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
			for chunk := range slices.Chunk([]byte(bodyOf(size)), 5000) {
				send(conn, fmt.Sprintf("%x\r\n%s\r\n", len(chunk), chunk))
			}
			send(conn, "0\r\n\r\n")
		}
	})
	for range 2 { // the second time in buffers that have been used
		held := map[int]*Exchange{}
		for _, size := range []int{8, 16, 32_728, 32_768, 100_008, 100_016, 600_008, 600_016, 1_200_008, 1_200_016, 24, 32} {
			held[size] = get(t, c, parser.URL(fmt.Sprint("http://a.example/", size)), "")
		}
		for size, x := range held {
			if string(x.Payload) != bodyOf(size) || !strings.HasPrefix(string(x.Response), "HTTP/1.1 200 OK") {
				t.Errorf("a body of %d bytes came as %.40q, in %.40q", size, x.Payload, x.Response)
			}
			x.Release()
		}
	}
}

func TestAResponseThatWaitsForMemoryKeepsNoServerWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 3 << 20
		var sent atomic.Int32
		c := piped(t, Options{TempDir: t.TempDir()}, func(conn net.Conn, _ string) {
			readHead(conn)
			send(conn, "HTTP/1.1 200 OK\r\n\r\n"+strings.Repeat("a", size))
			sent.Add(1)
		})
		c.memory.spooled, c.memory.mostSpooled = semaphore.NewWeighted(size), size
		held := get(t, c, page, "")
		start := time.Now()
		time.AfterFunc(time.Hour, func() {
			if sent.Load() != 2 {
				t.Error("the second server is still sending")
			}
			held.Release()
		})
		x := get(t, c, page, "")
		if time.Since(start) != time.Hour || x.Truncated != "" || len(x.Payload) != size {
			t.Errorf("%d bytes took %v, and were cut by %q", len(x.Payload), time.Since(start), x.Truncated)
		}
	})
}

func TestSpoolingChangesNoResponse(t *testing.T) {
	const limit = 100_000
	body := strings.Repeat("b", 70_000)
	chunk := fmt.Sprintf("%x\r\n%s\r\n", len(body), body)
	for name, response := range map[string]string{
		"a length":              "HTTP/1.1 200 OK\r\nContent-Length: 70000\r\n\r\n" + body,
		"a length not kept":     "HTTP/1.1 200 OK\r\nContent-Length: 90000\r\n\r\n" + body,
		"chunks":                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk + "0\r\nA: b\r\n\r\n",
		"chunks past the limit": "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunk + chunk + "0\r\n\r\n",
		"chunks only in name":   "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + body,
		"early hints":           "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 70000\r\n\r\n" + body,
		"a sloppy header":       "\r\nhttp/1.1 200\nnot a field\nContent-Length: 70000\n\n" + body,
		"no end":                "HTTP/1.1 200 OK\r\n\r\n" + body,
	} {
		synctest.Test(t, func(t *testing.T) {
			read := func(budget int64, dir string) *wire.Response {
				client, server := net.Pipe()
				defer client.Close()
				go send(server, response)
				deadline := time.Now().Add(time.Minute)
				_ = client.SetDeadline(deadline)
				m := newMemory(dir)
				m.arriving = semaphore.NewWeighted(budget)
				resp, lease, err := m.read(t.Context(), client, deadline, limit, nil)
				if err != nil || lease.reserved > 0 == (budget == arrivingBudget) {
					t.Fatalf("%s, under a budget of %d: %d bytes reserved, %v", name, budget, lease.reserved, err)
				}
				return resp
			}
			dir := t.TempDir()
			want := read(arrivingBudget, dir)
			for _, got := range []*wire.Response{read(0, dir), read(1<<leastBits, dir), read(1<<leastBits, filepath.Join(dir, "missing"))} {
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s: %d bytes, cut by %q; want %d, %q", name, len(got.Raw), got.Truncated, len(want.Raw), want.Truncated)
				}
			}
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("%s left %v", name, left)
			}
		})
	}
}
