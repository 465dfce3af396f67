package visit

import (
	"bytes"
	"runtime"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Options are what the workers need of their crawl.
type Options struct {
	Config  *config.Config
	Client  *fetcher.Client
	Phrases *shingle.Memory
	// Original returns the stored response that has a visit's payload, or nil. Any goroutine may call it.
	Original func(*journal.Visit) *journal.Original
}

// Workers are goroutines that wait on the network, as many as there are turns. For
// the work that needs a core they borrow a processor. One goroutine uses them.
type Workers struct {
	Done chan *Task
	Sent chan string // hosts whose request has left; unbuffered, so it comes before Done

	options    Options
	ended      chan struct{}
	idle       chan *Task
	processors *pool
	results    *results
	composer   *archive.Composer
	buffers    sync.Pool
	running    sync.WaitGroup
}

// NewWorkers returns workers that must be closed.
func NewWorkers(options Options) *Workers {
	return &Workers{
		Done: make(chan *Task, 64), Sent: make(chan string),
		options: options, ended: make(chan struct{}), idle: make(chan *Task),
		processors: newPool(options.Config, options.Phrases), results: newResults(), composer: archive.NewComposer(),
	}
}

// Start gives a task to an idle worker, whose stack has already grown, or to a new one.
func (w *Workers) Start(t *Task) {
	select {
	case w.idle <- t:
	default:
		w.running.Go(func() { w.work(t) })
	}
}

// Gather lets the workers that are ready to run hand in their tasks too. A run of pages
// finds the workers' code, and then the ledger's, still in the core's caches.
func (w *Workers) Gather() {
	if len(w.Done) == 0 {
		runtime.Gosched()
	}
}

// Deduplicate makes a revisit record of a task whose payload has been stored since its worker looked.
func (w *Workers) Deduplicate(t *Task) {
	v := &t.Job.Visit
	if v.Original != nil {
		return
	}
	v.Original = w.options.Original(v)
	if v.Original != nil {
		w.composer.Compose(t.records, v, t.capture)
	}
}

// Close drops what the workers have not handed in, and waits for them. Their tasks' contexts must have ended.
func (w *Workers) Close() {
	close(w.ended)
	close(w.idle)
	w.running.Wait()
}

func (w *Workers) work(t *Task) {
	for ; t != nil; t = <-w.idle {
		t.Job.Visit.Start = time.Now()
		if t.Turn.Resolved {
			w.fetch(t)
		} else {
			w.resolve(t)
		}
		select {
		case w.Done <- t:
		case <-w.ended:
		}
	}
}

func (w *Workers) fetch(t *Task) {
	v := &t.Job.Visit
	request := fetcher.Request{URL: v.URL, Addr: t.Turn.Addr, Header: t.Job.Header, Again: t.Turn.OnRun, Fresh: t.Fresh, MaxBody: bodyLimit(v.Purpose, w.options.Config)}
	if w.options.Config.Politeness.IPDelay.Duration > 0 {
		request.Sent = func() {
			select {
			case w.Sent <- t.Turn.Host:
			case <-w.ended:
			}
		}
	}
	request.Wants = wants(v, w.options.Config.Scope.Types)
	x, err := w.options.Client.Get(t.Ctx, request)
	defer x.Release()
	v.Took, v.Addr = time.Since(v.Start), x.Addr
	err = w.examine(t, x, err)
	if err != nil {
		t.noteFailure(err)
	}
	if x.Request == nil {
		return
	}

	p := w.processors.take()
	defer w.processors.giveBack(p)
	t.capture = archive.Capture{Request: x.Request}
	if err == nil && !meetsWall(t.Job, x) {
		t.capture = p.read(t.Job, x)
		v.IsChunked = len(x.Response)-x.HeaderLen > len(x.Payload)
		if v.Status == 304 && t.Job.Unchanged != nil {
			v.Original = t.Job.Unchanged
			v.Digest = t.Job.Unchanged.Digest
		} else {
			v.Original = w.options.Original(v)
		}
	}
	var ok bool
	t.records, ok = w.buffers.Get().(*bytes.Buffer)
	if !ok {
		t.records = new(bytes.Buffer)
	}
	t.buffers = &w.buffers
	p.composer.Compose(t.records, v, t.capture)
	t.capture.Response = bytes.Clone(t.capture.Response[:t.capture.HeaderLen])
	w.results.admit(t)
}
