package cluster

import (
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// envelope is a message in the log: a shard's mail, or its owner's visits.
type envelope struct {
	Worker string `cbor:"1,keyasint,omitempty"` // the owner; empty on mail
	Mark   *mark  `cbor:"2,keyasint,omitempty"` // nil on mail
	Parcel []byte `cbor:"3,keyasint,omitempty"` // compressed
	// Keys tells what each of the parcel's visits and then errands is about, so that a
	// snapshot can keep most envelopes without opening them.
	Keys      []uint64 `cbor:"4,keyasint,omitempty"`
	HasOffers bool     `cbor:"5,keyasint,omitempty"`
}

// size is about what the envelope takes in a stream.
func (e *envelope) size() int { return len(e.Parcel) + 9*len(e.Keys) + 200 }

// packer makes and opens envelopes. Any goroutine may use it.
type packer struct {
	codec   codec.Codec[journal.Parcel]
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newPacker() *packer {
	// The options are constants that the library accepts, so neither call fails.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4<<30))
	return &packer{codec.New[journal.Parcel](), encoder, decoder}
}

func (k *packer) pack(p *journal.Parcel) (envelope, error) {
	plain, err := k.codec.Encode(p)
	e := envelope{Parcel: k.encoder.EncodeAll(plain, nil), HasOffers: len(p.Offers) > 0}
	for _, v := range p.Visits {
		e.Keys = append(e.Keys, xxh3.HashString(string(v.URL)+" "+v.For))
	}
	for _, errand := range p.Errands {
		e.Keys = append(e.Keys, xxh3.HashString(errand.For+" "+string(errand.URL)))
	}
	return e, err
}

func (k *packer) unpack(e *envelope) (journal.Parcel, error) {
	plain, err := k.decoder.DecodeAll(e.Parcel, nil)
	if err != nil {
		return journal.Parcel{}, err
	}
	return k.codec.Decode(plain)
}
