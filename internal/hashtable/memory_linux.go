package hashtable

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// memory is a mapping outside the Go heap. There it does not count towards the
// collector's goal, which would let garbage grow as large as the table, and it can
// have huge pages, which spare each lookup a walk of the page tables.
type memory struct {
	mapping []byte
	cleanup runtime.Cleanup
}

// allocate returns at least n empty slots, valid while the memory is reachable and
// not freed. The memory is nil if they are on the Go heap.
func allocate(n int) ([]slot, *memory) {
	const slotSize = int(unsafe.Sizeof(slot{}))
	if n*slotSize < hugePage/2 {
		return make([]slot, n), nil
	}
	size := (n*slotSize + hugePage - 1) &^ (hugePage - 1)
	mapping, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return make([]slot, n), nil // and if there is really none, the runtime says so
	}
	_ = unix.Madvise(mapping, unix.MADV_HUGEPAGE) // only advice
	m := &memory{mapping: mapping}
	m.cleanup = runtime.AddCleanup(m, unmap, mapping)
	return unsafe.Slice((*slot)(unsafe.Pointer(&mapping[0])), size/slotSize), m
}

func (m *memory) free() {
	if m != nil {
		m.cleanup.Stop()
		unmap(m.mapping)
	}
}

func unmap(mapping []byte) { _ = unix.Munmap(mapping) } // fails only on what is not a mapping
