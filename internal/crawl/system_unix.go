//go:build linux || darwin || freebsd

package crawl

import (
	"math"
	"slices"
	"strings"
	"syscall"
	"time"
)

func openFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // zero if unknown
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// isDiskFull goes by the message, since that is all that bbolt keeps when it cannot grow its file.
func isDiskFull(err error) bool {
	return err != nil && slices.ContainsFunc([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}, func(cause syscall.Errno) bool {
		return strings.Contains(err.Error(), cause.Error())
	})
}
