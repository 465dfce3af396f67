package ram

import "golang.org/x/sys/unix"

// fromRlimit returns what ulimit -d allows, which on Linux covers the whole heap.
func fromRlimit() (uint64, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
