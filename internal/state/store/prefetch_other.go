//go:build !linux

package store

func prefetch([]byte) {}

// Shed does nothing here.
func (*DB) Shed() {}
