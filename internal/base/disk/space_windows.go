package disk

import "golang.org/x/sys/windows"

// Space returns the free and total bytes of the file system that holds dir.
func Space(dir string) (free, size int64, ok bool) {
	var available, total uint64
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &available, &total, nil)
	}
	return int64(available), int64(total), err == nil
}
