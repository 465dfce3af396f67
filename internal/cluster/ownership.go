package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// The most that goes into one message.
const (
	visitsPerMessage = 400
	offersPerMessage = 10_000
)

// phase is where an ownership stands.
type phase int

const (
	catchingUp phase = iota
	open
	closed // it is being handed on
)

// ownership is this worker's hold on one shard.
type ownership struct {
	id     journal.ShardID
	phase  phase
	since  time.Time // when it was claimed, if it has had an owner before
	mark   mark      // as it will next be written
	last   uint64    // this worker's last write to the shard's log
	readTo uint64    // the ledger has, or when it has caught up will have, all up to here

	job  *job
	next *compaction // what a job that is taking a snapshot has made
}

// mark heads each message in a shard's log, so that the last says all about the shard.
type mark struct {
	Term     string   `cbor:"1,keyasint,omitempty"` // its owner's; empty if it is free
	Snapshot snapshot `cbor:"2,keyasint,omitzero"`
	Tail     int      `cbor:"3,keyasint,omitempty"` // bytes of log and inbox since the snapshot

	// All that follows for other shards from its log and inbox up to Sent, under these
	// Rules, has been sent. A successor need not send it again.
	Sent  uint64 `cbor:"4,keyasint,omitempty"`
	Rules uint64 `cbor:"5,keyasint,omitempty"`
}

func visitsOf(id journal.ShardID) string { return fmt.Sprint(id, ".visits") }
func inboxOf(id journal.ShardID) string  { return fmt.Sprint(id, ".mail") }
func allOf(id journal.ShardID) string    { return fmt.Sprint(id, ".*") }

// claim takes a shard, or returns nil if it is not free.
func (m *Member) claim(ctx context.Context, id journal.ShardID) (*ownership, error) {
	last, err := m.log.last(ctx, visitsOf(id))
	if err != nil {
		return nil, err
	}
	s := &ownership{id: id, last: last.Seq}
	if last.Body.Mark != nil {
		s.mark = *last.Body.Mark
	}
	if s.mark.Term != "" {
		// This is asked after the mark was read, so an owner that has only just joined is found.
		if isAlive, err := m.isAlive(ctx, last.Body.Worker, s.mark.Term); err != nil || isAlive {
			return nil, err
		}
	}
	s.mark.Term = m.term.id
	if err := m.write(ctx, s, envelope{}); errors.Is(err, errOvertaken) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.readTo = s.last
	if last.Seq != 0 {
		s.since = time.Now()
	}
	return s, nil
}

func (m *Member) release(ctx context.Context, s *ownership) error {
	s.job.abandon()
	s.mark.Term = ""
	return m.write(ctx, s, envelope{})
}

// write appends to a shard's log. It fails with errOvertaken if the shard has another owner.
func (m *Member) write(ctx context.Context, s *ownership, e envelope) error {
	s.mark.Tail += e.size()
	e.Worker, e.Mark = m.worker, &s.mark
	seq, err := m.log.putAfter(ctx, visitsOf(s.id), &e, s.last)
	if err == nil {
		s.last = seq
	}
	return err
}

func (m *Member) writeVisits(ctx context.Context, s *ownership, visits []*journal.Visit) error {
	for chunk := range slices.Chunk(visits, visitsPerMessage) {
		var p journal.Batch
		for _, v := range chunk {
			p.Visits = append(p.Visits, v.Abridged(m.worker))
		}
		e, err := m.packer.pack(&p)
		if err == nil {
			err = m.write(ctx, s, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Member) sendBatch(ctx context.Context, id journal.ShardID, all *journal.Batch) error {
	for p := *all; p.Len() > 0; {
		rest := p.Offers[min(len(p.Offers), offersPerMessage):]
		p.Offers = p.Offers[:len(p.Offers)-len(rest)]
		e, err := m.packer.pack(&p)
		if err == nil {
			_, err = m.log.put(ctx, inboxOf(id), &e)
		}
		if err != nil {
			return err
		}
		p = journal.Batch{Offers: rest}
	}
	return nil
}

// readInbox gives the ledger an open shard's inbox up to a place in the log.
func (m *Member) readInbox(ctx context.Context, s *ownership, upTo uint64) error {
	if s.phase != open {
		return nil
	}
	for batch, err := range m.log.between(ctx, inboxOf(s.id), s.readTo, upTo) {
		if err == nil {
			err = m.deliver(ctx, s.id, batch, false)
		}
		s.mark.Tail += batch.Body.size()
		if err != nil {
			return err
		}
	}
	s.readTo = max(s.readTo, upTo)
	return nil
}

// catchUp gives the ledger what it lacks of a shard, up to the claim.
func (m *Member) catchUp(ctx context.Context, s *ownership) error {
	var have, sent uint64
	err := m.do(ctx, func() error {
		row := &m.router.Shards[s.id]
		// A ledger with visits of its own may have some that the log lacks, and whose links no one else has sent.
		have = row.Seq
		if !row.IsVisited && s.mark.Rules == m.rulesDigest() {
			sent = s.mark.Sent
		}
		return nil
	})
	if err != nil {
		return err
	}
	for record, err := range m.history(ctx, s.id, s.mark.Snapshot, have, s.readTo) {
		if e := &record.Body; err == nil && e.Batch != nil && e.Worker != m.worker {
			err = m.deliver(ctx, s.id, record, record.Seq <= sent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// history yields a shard's log and inbox between two places, from its snapshot as far as that goes.
func (m *Member) history(ctx context.Context, id journal.ShardID, from snapshot, after, last uint64) iter.Seq2[message[envelope], error] {
	return func(yield func(message[envelope], error) bool) {
		if at := after; at < from.UpTo {
			for group, err := range m.snapshots.between(ctx, from.subject(id), from.First-1, from.Last) {
				if err != nil {
					yield(message[envelope]{}, err)
					return
				}
				for _, record := range group.Body {
					record.parts = group.parts
					if record.Seq > at && !yield(record, nil) {
						return
					}
					at = max(at, record.Seq) // a group may have been published twice
				}
			}
		}
		m.log.between(ctx, allOf(id), max(after, from.UpTo), last)(yield)
	}
}

func (m *Member) deliver(ctx context.Context, id journal.ShardID, record message[envelope], isMuted bool) error {
	p, err := m.packer.unpack(&record.Body)
	if err != nil {
		return fmt.Errorf("message %d in the cluster's log is damaged: %w", record.Seq, err)
	}
	return m.do(ctx, func() error { return m.router.Deliver(id, record.Seq, &p, isMuted, time.Now()) })
}
