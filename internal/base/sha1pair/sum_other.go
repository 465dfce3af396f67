//go:build !amd64 || purego

package sha1pair

// Sum returns the digests of a and b.
func Sum(a, b []byte) (_, _ Digest) { return portableSum(a, b) }
