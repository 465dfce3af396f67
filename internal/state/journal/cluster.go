package journal

import (
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// ShardID numbers a part of the web that one worker of a cluster owns, from 0.
type ShardID int

// Membership makes a folder one worker of a cluster, for good.
type Membership struct {
	Cluster string `cbor:"1,keyasint"` // unlike its name, never used again
	Worker  string `cbor:"2,keyasint"`
}

// Broadcast marks an entry as one for every worker. Its author records it with no Seq, and
// all, the author too, record it when they read it in the cluster's stream of broadcasts.
type Broadcast struct {
	Worker string    `cbor:"1,keyasint"`
	Entry  int64     `cbor:"2,keyasint,omitempty"` // in the author's journal
	Time   time.Time `cbor:"3,keyasint"`           // when it was made
	Seq    uint64    `cbor:"4,keyasint,omitempty"`
}

// Ending is the broadcast that no worker has anything left to do.
type Ending struct {
	Reason   string `cbor:"1,keyasint"`
	Settings uint64 `cbor:"2,keyasint"` // a digest of those that it was reached under
}

// Batch is news for one shard: what other shards send it, or what its owner has done.
type Batch struct {
	Offers          []Offer          `cbor:"1,keyasint,omitempty"`
	RobotsRedirects []RobotsRedirect `cbor:"2,keyasint,omitempty"`
	Visits          []*Visit         `cbor:"3,keyasint,omitempty"` // from another shard, the answers to its robots.txt redirects
}

// Len returns the number of things in the batch.
func (b *Batch) Len() int { return len(b.Offers) + len(b.RobotsRedirects) + len(b.Visits) }

// Offer proposes a URL to the shard that it belongs to.
type Offer struct {
	URL        parser.URL `cbor:"1,keyasint"`
	Via        parser.URL `cbor:"2,keyasint"` // the page that led to it
	Hop        uint8      `cbor:"3,keyasint,omitempty"`
	Provenance uint32     `cbor:"4,keyasint,omitempty"` // as it is queued
	IsRetry    bool       `cbor:"5,keyasint,omitempty"`
	IsNew      bool       `cbor:"6,keyasint,omitempty"`
	Rank       float32    `cbor:"7,keyasint,omitempty"`
	Referrer   uint8      `cbor:"8,keyasint,omitempty"`  // with a new link, which of the sites that refer to its own this is
	SeedSet    int        `cbor:"20,keyasint,omitempty"` // see [Visit.SeedSet]
}

// Digest is equal for offers that say the same of one URL.
func (o *Offer) Digest() uint64 {
	return xxh3.HashStringSeed(string(o.URL), uint64(o.SeedSet)<<48|uint64(o.Provenance)<<16|uint64(o.Hop)<<8|uint64(o.Referrer))
}

// RobotsRedirect asks a shard to fetch what another's robots.txt redirects to.
type RobotsRedirect struct {
	For string     `cbor:"1,keyasint"`
	URL parser.URL `cbor:"2,keyasint"`
}

// Delivery is part of a batch as a shard's owner records it: one visit, or all the rest.
type Delivery struct {
	Shard ShardID `cbor:"1,keyasint"`
	Seq   uint64  `cbor:"2,keyasint,omitempty"` // in the cluster's log; set on a batch's last part
	// IsMuted says that what follows from it for other shards has been sent before.
	IsMuted         bool             `cbor:"3,keyasint,omitempty"`
	Offers          []Offer          `cbor:"4,keyasint,omitempty"`
	RobotsRedirects []RobotsRedirect `cbor:"5,keyasint,omitempty"`
	Visit           *Visit           `cbor:"6,keyasint,omitempty"`
}

// Abridged returns what another worker needs of a visit by this one. That one lacks the
// records, so nothing points into them, and it puts no link in its graph, so none has its text.
func (v *Visit) Abridged(worker string) *Visit {
	short := *v
	short.Worker = worker
	short.Stored = Stored{File: v.Stored.File}
	short.Original, short.Sketch = nil, nil // duplicates are found within a folder
	short.Title = ""
	short.Links, short.Terms = slices.Clone(v.Links), nil // terms go to all, in a broadcast
	for i := range short.Links {
		short.Links[i].Text = ""
	}
	return &short
}

// AnyVisit returns the visit in an entry, whichever worker made it, or nil.
func (e *Entry) AnyVisit() *Visit {
	if e.Delivery != nil {
		return e.Delivery.Visit
	}
	return e.Visit
}
