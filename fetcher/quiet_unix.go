//go:build unix

package fetcher

import (
	"errors"
	"net"
	"syscall"
)

// isQuiet reports whether an idle socket is open with nothing to read. Finding
// out by sending a request would cost the host a turn.
func isQuiet(socket net.Conn) bool {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return true
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return false
	}
	quiet := false
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, err := syscall.Read(int(fd), one[:]) // Go's sockets do not block
		quiet = errors.Is(err, syscall.EAGAIN)
	})
	return err == nil && quiet
}
