package fetcher

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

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
