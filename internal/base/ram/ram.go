// Package ram says how much memory the process may use.
package ram

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// roomy is the memory that the crawler's budgets are written for.
const roomy = 1 << 30

// Available returns the least of GOMEMLIMIT and nine tenths of the machine's memory, of its container's
// limit and of the process's own, in bytes. It is [math.MaxInt64] if none is known.
func Available() int64 {
	least := uint64(debug.SetMemoryLimit(-1))
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromRlimit} {
		if bytes, err := limit(); err == nil {
			least = min(least, bytes-bytes/10) // the kernel charges for more than the Go runtime counts
		}
	}
	return int64(least)
}

// Respect has the garbage collector work harder as the process nears what is available,
// where otherwise it would let the heap double.
func Respect() {
	if available := Available(); available < math.MaxInt64 {
		debug.SetMemoryLimit(available)
	}
}

// Budget returns usual, a number of bytes that suits a gigabyte of memory, or less in proportion if there is less.
func Budget(usual int64) int64 { return usual * min(Available(), roomy) / roomy }
