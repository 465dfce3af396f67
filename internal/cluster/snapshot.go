package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// A shard gets a new snapshot when its log and inbox outgrow the last by this factor,
	// so that all its snapshots together cost a third more than the last.
	growth    = 3
	leastTail = 1 << 20
	// keptVisits is how many of a URL's latest visits a snapshot keeps, beside its first.
	keptVisits = 4
	groupSize  = 512 << 10
)

// snapshot is a shard's history up to some place in the log, less what says nothing new:
// repeated offers, and all but a few visits to each URL. What stays keeps its place, so a
// worker that has part of the history reads on from where it was.
type snapshot struct {
	Name  string `cbor:"1,keyasint"`
	UpTo  uint64 `cbor:"2,keyasint"`
	First uint64 `cbor:"3,keyasint"` // in the stream of snapshots
	Last  uint64 `cbor:"4,keyasint"`
	Size  int    `cbor:"5,keyasint"`
}

func (s snapshot) subject(id journal.ShardID) string { return fmt.Sprint(id, ".", s.Name) }

// compaction is a snapshot in the making.
type compaction struct {
	snapshot
	tail  int      // the bytes of log that it replaces
	parts []string // of the messages that it replaces

	total, passed hashtable.Table // visits and robots.txt redirects, by key
	offered       hashtable.Table
}

// tendSnapshot starts a snapshot when one is due, and puts one that is complete in force.
// Nothing is removed until the shard's log names what replaces it, and only its owner can
// write there; so a worker that is catching up never has the ground taken from under it.
func (m *Member) tendSnapshot(ctx context.Context, s *ownership) error {
	c, old := s.next, s.mark.Snapshot
	switch {
	case c == nil && s.mark.Tail > max(leastTail, growth*old.Size):
		c = &compaction{snapshot: snapshot{Name: rand.Text()[:12], UpTo: s.readTo}, tail: s.mark.Tail}
		s.next, s.job = c, m.startJob(ctx, func(ctx context.Context) error {
			return m.compact(ctx, s.id, c, m.history(ctx, s.id, old, 0, c.UpTo))
		})
		return nil
	case c == nil || !s.job.isOver():
		return nil
	case s.job.err != nil:
		return s.job.err
	}
	s.next = nil
	s.job = nil
	s.mark.Snapshot = c.snapshot
	s.mark.Tail -= c.tail
	if err := m.write(ctx, s, envelope{}); err != nil {
		return err
	}
	err := cmp.Or(m.log.purge(ctx, allOf(s.id), c.UpTo+1), m.snapshots.purge(ctx, allOf(s.id), c.First))
	for _, name := range slices.Compact(c.parts) {
		err = cmp.Or(err, m.broker.parts.purge(ctx, name+".*", 0))
	}
	return err
}

// compact reads a history twice: to count each URL's visits, and to write what is kept.
func (m *Member) compact(ctx context.Context, id journal.ShardID, c *compaction, history iter.Seq2[message[envelope], error]) error {
	for record, err := range history {
		if err != nil {
			return err
		}
		c.count(&record.Body)
		if record.parts != "" {
			c.parts = append(c.parts, record.parts)
		}
	}
	var group []message[envelope]
	flush := func() (err error) {
		c.Last, err = m.snapshots.put(ctx, c.subject(id), &group)
		c.First, group = cmp.Or(c.First, c.Last), nil
		return err
	}
	flushed := 0
	for record, err := range history {
		if err == nil {
			record.Body, err = c.sift(record.Body, m.packer)
		}
		if err == nil && len(group) > 0 && c.Size-flushed+record.Body.size() > groupSize {
			flushed, err = c.Size, flush()
		}
		if err != nil {
			return err
		}
		if record.Body.Batch != nil {
			group = append(group, record)
			c.Size += record.Body.size()
		}
	}
	return flush()
}

func (c *compaction) count(e *envelope) {
	for _, key := range e.Keys {
		c.total.Put(key, c.total.Get(key)+1)
	}
}

// sift returns what is kept of the next envelope, which has no batch if that is nothing.
func (c *compaction) sift(e envelope, k *packer) (envelope, error) {
	isDropped := make([]bool, len(e.Keys))
	for i, key := range e.Keys {
		nth := c.passed.Get(key) + 1
		c.passed.Put(key, nth)
		isDropped[i] = nth > 1 && nth+keptVisits <= c.total.Get(key)
	}
	e.Mark = nil
	if !e.HasOffers && !slices.Contains(isDropped, true) {
		return e, nil
	}
	all, err := k.unpack(&e)
	if err != nil {
		return e, err
	}
	kept := journal.Batch{Offers: slices.DeleteFunc(all.Offers, func(o journal.Offer) bool { return c.offered.Put(o.Digest(), 1) != 0 && !o.IsRetry })}
	for i, isDropped := range isDropped {
		switch {
		case isDropped:
		case i < len(all.Visits):
			kept.Visits = append(kept.Visits, all.Visits[i])
		default:
			kept.RobotsRedirects = append(kept.RobotsRedirects, all.RobotsRedirects[i-len(all.Visits)])
		}
	}
	if kept.Len() == 0 {
		return envelope{}, nil
	}
	sifted, err := k.pack(&kept)
	sifted.Worker = e.Worker
	return sifted, err
}
