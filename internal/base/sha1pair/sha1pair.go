// Package sha1pair takes the SHA-1 digests of two texts at once, as a WARC record needs
// of its block and its payload. Each round of SHA-1 waits for the one before, so a processor
// with SHA extensions has time between them for the rounds of a second text.
package sha1pair

import "crypto/sha1"

// Digest is a SHA-1 digest.
type Digest = [sha1.Size]byte

func portableSum(a, b []byte) (_, _ Digest) { return sha1.Sum(a), sha1.Sum(b) }
