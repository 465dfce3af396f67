package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// errLapsed ends a term whose lease could not be renewed in time.
var errLapsed = errors.New("the lease has lapsed")

// standing is where a worker is in its run.
type standing int32

const (
	joining standing = iota // its settings are yet to be checked
	working                 // it is dealt shards
	leaving
	gone
	cutOff // its own network fails, so it is dealt shards only if no worker is working
)

// lease is a worker's claim to be alive. JetStream removes it one lease after it was written.
type lease struct {
	Term     string   `cbor:"1,keyasint"`
	Standing standing `cbor:"2,keyasint"`
	Region   string   `cbor:"3,keyasint,omitempty"`
	Settings settings `cbor:"4,keyasint"`
	Addrs    []uint32 `cbor:"5,keyasint,omitempty"` // sorted hashes of the addresses that it is using
}

// term is the life of one lease, and the context of all that is done under it. Shards
// belong to a term, so a worker that has let its lease lapse must claim them again.
//
// It ends a quarter of a lease before JetStream can expire that, which allows for clocks
// that run apart and for a request that is already on the wire.
type term struct {
	context.Context //nolint:containedctx // it is one
	id              string
	end             context.CancelCauseFunc
	deadline        atomic.Pointer[time.Time]
	standing        atomic.Int32
	renewNow        chan struct{}
	renewing        sync.WaitGroup
}

// Err looks at the clocks itself. When a frozen process thaws, a request could otherwise
// get ahead of the timer; and only the wall clock counts the time that a machine sleeps.
func (t *term) Err() error {
	if now, deadline := time.Now(), *t.deadline.Load(); now.After(deadline) || now.Round(0).After(deadline) {
		t.end(errLapsed)
	}
	return t.Context.Err()
}

func (t *term) stand(s standing) {
	if standing(t.standing.Swap(int32(s))) != s {
		select {
		case t.renewNow <- struct{}{}:
		default:
		}
	}
}

// beginTerm takes this worker's lease, and keeps it until the term is ended. The caller
// must have no request in flight from an earlier term.
func (m *Member) beginTerm(ctx context.Context, s standing) error {
	t := &term{id: m.process + "." + rand.Text()[:8], renewNow: make(chan struct{}, 1)}
	t.standing.Store(int32(s))
	for {
		seq, err := m.awaitVacancy(ctx)
		if err != nil {
			return err
		}
		t.Context, t.end = context.WithCancelCause(context.WithoutCancel(ctx))
		if seq, err = m.renew(ctx, t, seq); err == nil {
			m.term = t
			t.renewing.Go(func() { m.keepLease(t, seq) })
			return nil
		}
		t.end(err)
		if !errors.Is(err, errOvertaken) {
			return err
		}
	}
}

// awaitVacancy waits until no other process holds this worker's lease, and returns the
// place of what stands there. One that has been killed cannot be told from a copy of the
// folder that runs elsewhere, except by waiting.
func (m *Member) awaitVacancy(ctx context.Context) (uint64, error) {
	for first, renewals := uint64(0), 0; ; pause(ctx, m.lease/20) {
		old, err := m.leases.last(ctx, m.worker)
		switch {
		case err != nil || old.Seq == 0 || old.Body.Standing == gone || processOf(old.Body.Term) == m.process:
			return old.Seq, err
		case first == 0:
			m.notify("Waiting up to %s for the lease of this worker's last run to end.", m.lease)
		case old.Seq != first:
			renewals++
			if renewals > 1 { // one may have been on its way at the kill
				return 0, fmt.Errorf("worker %s is running elsewhere, from a copy of this folder; give each worker a folder of its own", m.worker)
			}
		}
		first = old.Seq
	}
}

func processOf(term string) string { return term[:max(len(term)-9, 0)] }

func (m *Member) renew(ctx context.Context, t *term, last uint64) (uint64, error) {
	deadline := time.Now().Add(m.lease * 3 / 4)
	l := lease{Term: t.id, Standing: standing(t.standing.Load()), Region: m.config.Region, Settings: m.settings, Addrs: m.Pacer.addrs.announce(time.Now())}
	seq, err := m.leases.putAfter(ctx, m.worker, &l, last)
	if err == nil {
		t.deadline.Store(&deadline)
	}
	return seq, err
}

func (m *Member) keepLease(t *term, seq uint64) {
	lapse := time.AfterFunc(time.Until(*t.deadline.Load()), func() { t.end(errLapsed) })
	defer lapse.Stop()
	for {
		select {
		case <-t.Done():
			return
		case <-t.renewNow:
		case <-time.After(m.lease / 6):
		}
		var err error
		if seq, err = m.renew(t, t, seq); err != nil {
			t.end(errLapsed)
			return
		}
		lapse.Reset(time.Until(*t.deadline.Load()))
	}
}

// endTerm gives the lease up, so that no worker need wait for it to expire. The caller
// must have no request in flight.
func (m *Member) endTerm(ctx context.Context) error {
	m.term.end(context.Canceled)
	m.term.renewing.Wait()
	last, err := m.leases.last(ctx, m.worker)
	if err == nil && last.Body.Term == m.term.id {
		_, err = m.leases.putAfter(ctx, m.worker, &lease{Term: m.term.id, Standing: gone}, last.Seq)
	}
	return err
}

// isAlive asks JetStream whether a worker has a lease: any, or that of one term.
func (m *Member) isAlive(ctx context.Context, worker, term string) (bool, error) {
	l, err := m.leases.last(ctx, worker)
	return l.Seq != 0 && l.Body.Standing != gone && (term == "" || l.Body.Term == term), err
}
