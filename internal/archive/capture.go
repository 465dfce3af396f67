package archive

import (
	"crypto/sha1"
	"encoding/base32"

	"github.com/sidecrawl/sidecrawl/internal/base/sha1pair"
)

// Digest returns b's SHA-1 in base 32, as CDXJ has it and, after "sha1:", WARC.
func Digest(b []byte) string { return spell(sha1.Sum(b)) }

func spell(sum sha1pair.Digest) string { return base32.StdEncoding.EncodeToString(sum[:]) }

// Capture is the bytes of one visit.
type Capture struct {
	Request    []byte
	Response   []byte // nil if there was no answer
	HeaderLen  int    // of Response
	Compressed bool   // the body would not shrink

	digest   string // of the first digested bytes of Response
	digested int
}

// DigestPayload returns the [Digest] of the response's payload. On the way it takes that of the
// whole response, which then costs little.
func (c *Capture) DigestPayload(payload []byte) string {
	whole, part := sha1pair.Sum(c.Response, payload)
	c.digest = spell(whole)
	c.digested = len(c.Response)
	return spell(part)
}

// digestOf returns the [Digest] of a block that the response begins with.
func (c *Capture) digestOf(block []byte) string {
	if c.digest != "" && len(block) == c.digested {
		return c.digest
	}
	return Digest(block)
}
