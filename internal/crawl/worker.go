package crawl

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// task is one turn's work, on its way to a worker and back.
type task struct {
	ctx  context.Context //nolint:containedctx // it travels with the task
	turn frontier.Turn
	job  *ledger.Job

	addrs   []netip.Addr    // if the turn was for resolving
	capture archive.Capture // less the body
	records *bytes.Buffer
	buffers *sync.Pool
}

func (t *task) bytes() []byte {
	if t.records == nil {
		return nil
	}
	return t.records.Bytes()
}

func (t *task) release() {
	if t.records != nil && t.records.Cap() <= 256<<10 {
		t.buffers.Put(t.records)
	}
}

// workers are goroutines that wait on the network, as many as there are turns. For
// the work that needs a processor they borrow a kit.
type workers struct {
	config *config.Config
	client *fetcher.Client
	ledger *ledger.Ledger

	done chan *task
	sent chan string // hosts whose request has left; unbuffered, so it comes before done

	ended   <-chan struct{}
	idle    chan *task
	kits    *kitShelf
	buffers sync.Pool
	running sync.WaitGroup
}

func newWorkers(lp *loop) *workers {
	return &workers{
		config: &lp.Config, client: lp.client, ledger: lp.ledger, ended: lp.ended,
		done: make(chan *task, 64), sent: make(chan string), idle: make(chan *task),
		kits: newKitShelf(&lp.Config, lp.phrases),
	}
}

// start gives a task to an idle worker, whose stack has already grown, or to a new one.
func (w *workers) start(t *task) {
	select {
	case w.idle <- t:
	default:
		w.running.Go(func() { w.work(t) })
	}
}

// gather lets the workers that are ready to run hand in their tasks too. A run of pages
// finds the workers' code, and then the ledger's, still in the processor's caches.
func (w *workers) gather() {
	if len(w.done) == 0 {
		runtime.Gosched()
	}
}

func (w *workers) wait() {
	close(w.idle)
	w.running.Wait()
}

func (w *workers) work(t *task) {
	for ; t != nil; t = <-w.idle {
		t.job.Visit.Start = time.Now()
		if t.turn.Resolved {
			w.fetch(t)
		} else {
			w.resolve(t)
		}
		select {
		case w.done <- t:
		case <-w.ended:
		}
	}
}

// resolve leaves a name that this machine cannot resolve to the proxy, if there is one.
func (w *workers) resolve(t *task) {
	var err error
	if t.addrs, err = w.client.Resolve(t.ctx, t.turn.Host); err != nil {
		v := &t.job.Visit
		noteFailure(v, err)
		if cause := fetcher.Cause(v.Cause); w.config.Network.Proxy != "" && (cause == fetcher.NoSuchHost || cause == fetcher.DNS || cause == fetcher.Timeout) {
			v.Cause, v.Detail = "", ""
		}
	}
}

func (w *workers) fetch(t *task) {
	v := &t.job.Visit
	request := fetcher.Request{URL: v.URL, Addr: t.turn.Addr, Header: t.job.Header, Again: t.turn.OnRun, MaxBody: bodyLimit(v.Purpose, w.config)}
	if w.config.Politeness.IPDelay.Duration > 0 {
		request.Sent = func() {
			select {
			case w.sent <- t.turn.Host:
			case <-w.ended:
			}
		}
	}
	x, err := w.client.Get(t.ctx, request)
	defer x.Release()
	v.Took, v.Addr = time.Since(v.Start), x.Addr
	if err != nil {
		noteFailure(v, err)
	}
	if x.Request == nil {
		return
	}

	k := w.kits.take()
	defer w.kits.giveBack(k)
	t.capture = archive.Capture{Request: x.Request}
	if err == nil {
		t.capture = k.read(t.job, x)
		if v.Status == 304 && t.job.Unchanged != nil {
			v.Original = t.job.Unchanged
			v.Digest = t.job.Unchanged.Digest
		} else if ledger.MayShare(v) {
			v.Original = w.ledger.Original(v.Digest)
		}
	}
	var ok bool
	t.records, ok = w.buffers.Get().(*bytes.Buffer)
	if !ok {
		t.records = new(bytes.Buffer)
	}
	t.buffers = &w.buffers
	k.composer.Compose(t.records, v, t.capture)
	t.capture.Response = bytes.Clone(t.capture.Response[:t.capture.HeaderLen])
}

func noteFailure(v *journal.Visit, err error) {
	v.Cause = string(fetcher.Network)
	v.Detail = err.Error()
	if failure, ok := errors.AsType[*fetcher.Error](err); ok {
		v.Cause = string(failure.Cause)
	}
}
