package hashtable

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/sidecrawl/sidecrawl/internal/base/hugepage"
)

// memory is a mapping outside the Go heap. There it does not count towards the
// collector's goal, which would let garbage grow as large as the table.
type memory struct {
	mapping []byte
	cleanup runtime.Cleanup
}

// allocate returns at least n empty slots, valid while the memory is reachable and
// not freed. The memory is nil if they are on the Go heap.
func allocate(n int) ([]slot, *memory) {
	const slotSize = int(unsafe.Sizeof(slot{}))
	if n*slotSize < hugepage.Size/2 {
		return make([]slot, n), nil
	}
	size := (n*slotSize + hugepage.Size - 1) &^ (hugepage.Size - 1)
	mapping, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return make([]slot, n), nil // and if there is really none, the runtime says so
	}
	hugepage.Advise(mapping)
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
