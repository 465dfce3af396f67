// Package visit does a turn's work, off the crawl's loop: it resolves a name, or carries
// a page from its request to its compressed records (workers.go, read.go).
package visit

import (
	"bytes"
	"context"
	"net/netip"
	"sync"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Task is one turn's work, on its way to a worker and back.
type Task struct {
	Ctx  context.Context //nolint:containedctx // it travels with the task
	Turn frontier.Turn
	Job  *ledger.Job

	Controls []string // names to test the resolver with, if the host's fails
	Fresh    bool     // the request is to make a new connection

	Addrs []netip.Addr // if the turn was for resolving, or no connection could be made
	Evidence

	capture archive.Capture // less the body
	records *bytes.Buffer
	buffers *sync.Pool
	results *results // if it has been admitted
	weight  int64
}

// WasSent reports whether a request left this machine.
func (t *Task) WasSent() bool { return t.capture.Request != nil }

// Records returns what is to be archived.
func (t *Task) Records() []byte {
	if t.records == nil {
		return nil
	}
	return t.records.Bytes()
}

// Release gives the task's memory back. Its records must not be used again.
func (t *Task) Release() {
	t.results.release(t)
	if t.records != nil && t.records.Cap() <= 256<<10 {
		t.buffers.Put(t.records)
	}
}
