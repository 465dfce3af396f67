//go:build !linux

package store

func prefetch([]byte) {}
