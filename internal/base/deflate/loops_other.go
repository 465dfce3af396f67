//go:build !amd64 || purego

package deflate

func fastestLoops() loops { return portableLoops() }
