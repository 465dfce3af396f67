//go:build !amd64 || purego

package inflate

func fastestSymbols() func(*stream) bool { return portableSymbols }
