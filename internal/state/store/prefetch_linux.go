package store

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prefetch has the kernel read a value in one go. bbolt turns read-ahead off, so
// each page of it would otherwise be its own wait for the disk.
func prefetch(value []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(value)))
	slack := start % uintptr(os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start-slack, slack+uintptr(len(value)), unix.MADV_WILLNEED) // only advice
}
