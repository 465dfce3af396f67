package visit

import (
	"bytes"
	"errors"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/ram"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// Reading a body of more than largeBody bytes takes many times as much memory. So only
// largeAtOnce processors do, however many cores there are, and none of them is used again.
const largeBody, largeAtOnce = 2 << 20, 2

func newLargeTurns() chan struct{} { return make(chan struct{}, max(1, ram.Budget(largeAtOnce))) }

// decode returns at most limit bytes of a body. If it is large, or is a gzip file that the
// parser may unpack, that is only once the processor has one of the turns for such bodies.
func (p *processor) decode(x *fetcher.Exchange, limit int) ([]byte, error) {
	response := &wire.Response{Header: x.Header, Payload: x.Payload}
	body, err := p.decoder.Decode(response, min(limit, largeBody))
	isCut := errors.Is(err, wire.ErrDecodedLimit)
	p.isLarge = isCut || len(body) > largeBody || bytes.HasPrefix(body, []byte("\x1f\x8b"))
	if p.isLarge {
		p.largeTurns <- struct{}{}
	}
	if isCut {
		return p.decoder.Decode(response, limit)
	}
	return body, err
}
