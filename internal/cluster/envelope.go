package cluster

import (
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// envelope is a message in the log: a shard's inbox, or its owner's visits.
type envelope struct {
	Worker string `cbor:"1,keyasint,omitempty"` // the owner; empty in an inbox
	Mark   *mark  `cbor:"2,keyasint,omitempty"` // nil in an inbox
	Batch  []byte `cbor:"3,keyasint,omitempty"` // compressed
	// Keys tells what each of the batch's visits and then robots.txt redirects is about, so that a
	// snapshot can keep most envelopes without opening them.
	Keys      []uint64 `cbor:"4,keyasint,omitempty"`
	HasOffers bool     `cbor:"5,keyasint,omitempty"`
}

// size is about what the envelope takes in a stream.
func (e *envelope) size() int { return len(e.Batch) + 9*len(e.Keys) + 200 }

// packer makes and opens envelopes. Any goroutine may use it.
type packer struct {
	codec   codec.Codec[journal.Batch]
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newPacker() *packer {
	// The options are constants that the library accepts, so neither call fails.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4<<30))
	return &packer{codec.New[journal.Batch](), encoder, decoder}
}

func (k *packer) pack(p *journal.Batch) (envelope, error) {
	plain, err := k.codec.Encode(p)
	e := envelope{Batch: k.encoder.EncodeAll(plain, nil), HasOffers: len(p.Offers) > 0}
	for _, v := range p.Visits {
		e.Keys = append(e.Keys, xxh3.HashString(string(v.URL)+" "+v.For))
	}
	for _, redirect := range p.RobotsRedirects {
		e.Keys = append(e.Keys, xxh3.HashString(redirect.For+" "+string(redirect.URL)))
	}
	return e, err
}

func (k *packer) unpack(e *envelope) (journal.Batch, error) {
	plain, err := k.decoder.DecodeAll(e.Batch, nil)
	if err != nil {
		return journal.Batch{}, err
	}
	return k.codec.Decode(plain)
}
