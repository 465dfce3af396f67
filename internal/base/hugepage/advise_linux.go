package hugepage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Advise asks for huge pages under a table that has not yet been written to.
func Advise[T any](table []T) {
	if len(table) == 0 {
		return
	}
	if size := len(table) * int(unsafe.Sizeof(table[0])); size >= Size {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE) // only advice
	}
}
