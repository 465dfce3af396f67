package store

import (
	"os"
	"unsafe"

	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// prefetch has the kernel read a value in one go. bbolt turns read-ahead off, so
// each page of it would otherwise be its own wait for the disk.
func prefetch(value []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(value)))
	slack := start % uintptr(os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start-slack, slack+uintptr(len(value)), unix.MADV_WILLNEED) // only advice
}

// Shed takes the pages that have been read of a read-only file out of this process's
// resident memory, which a scan would otherwise fill with the whole file.
func (db *DB) Shed() {
	if !db.bolt.IsReadOnly() {
		return
	}
	_ = db.bolt.View(func(tx *bbolt.Tx) error { // only advice
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, db.bolt.Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
		return nil
	})
}
