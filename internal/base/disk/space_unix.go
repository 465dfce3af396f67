//go:build linux || darwin || freebsd

package disk

import "syscall"

// Space returns the free and total bytes of the file system that holds dir.
func Space(dir string) (free, size int64, ok bool) {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil {
		return 0, 0, false
	}
	block := int64(fs.Bsize) //nolint:unconvert // its type differs between systems
	return int64(fs.Bavail) * block, int64(fs.Blocks) * block, true
}
