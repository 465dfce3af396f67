//go:build !linux

package hashtable

// memory is nothing here: slots are on the Go heap.
type memory struct{}

func allocate(n int) ([]slot, *memory) { return make([]slot, n), nil }

func (*memory) free() {}
