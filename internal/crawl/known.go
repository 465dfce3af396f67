package crawl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// lookupsAtOnce keeps a host with many URLs from holding up the lookups of the others.
	lookupsAtOnce = 8
	// The pauses after the download client has given up, and after a 403.
	outagePause    = time.Minute
	forbiddenPause = 3 * time.Hour
)

// lookups asks known.sources about URLs, beside the loop and a host at a time. Its methods
// are for the loop's goroutine, except where one says otherwise. A nil lookups has no sources.
type lookups struct {
	loop    *loop
	sources *urlindex.Set // not to be touched until isOpen
	isOpen  bool
	running sync.WaitGroup

	waiting  map[string]bool // hosts that are in line, or being looked up
	line     []string
	inFlight int
	problem  string // why a source cannot be reached, if one cannot

	ctx context.Context //nolint:containedctx // lookups outlive the call that starts them
}

// startLookups opens the sources at once, so that they are ready by the last hop.
func startLookups(ctx context.Context, lp *loop) *lookups {
	if len(lp.Config.Known.Sources) == 0 {
		return nil
	}
	client := *lp.options.Downloads
	k := &lookups{loop: lp, waiting: map[string]bool{}, ctx: ctx}
	client.Progress = nil
	client.OnRetry = k.report
	servers := release.Servers{Client: &client}
	if cc := lp.Config.Seeds.CommonCrawl; cc != nil {
		servers.Mirror = cc.Mirror
	}
	k.beside(func() (err error) {
		k.sources, err = urlindex.Open(ctx, servers, lp.Config.Known.Sources...)
		return err
	}, func() {
		k.isOpen = true
	})
	return k
}

// start begins the lookups that the planner has asked for, as far as there is room.
func (k *lookups) start() {
	if k == nil {
		return
	}
	planner := k.loop.ledger.Planner
	for _, host := range planner.WantedLookups() {
		if !k.waiting[host] {
			k.waiting[host] = true
			k.line = append(k.line, host)
		}
	}
	for k.isOpen && k.inFlight < lookupsAtOnce && len(k.line) > 0 {
		host := k.line[0]
		k.line = k.line[1:]
		k.lookUp(host, planner.ToLookUp(host))
	}
}

func (k *lookups) lookUp(host string, urls []parser.URL) {
	var holders []string
	k.inFlight++
	k.beside(func() (err error) {
		holders, err = k.sources.Holders(k.ctx, urls)
		return err
	}, func() {
		k.inFlight--
		delete(k.waiting, host)
		k.loop.ledger.Planner.LookedUp(host, urls, holders)
	})
}

// beside tries work in a goroutine for as long as a source is out of reach, and then has the
// loop call done. Any other failure, such as a mistyped id or a damaged file, ends the run.
func (k *lookups) beside(work func() error, done func()) {
	k.running.Go(func() {
		err := work()
		for pause := pauseAfter(err); pause > 0; pause = pauseAfter(err) {
			k.report(err)
			select {
			case <-time.After(pause):
				err = work()
			case <-k.ctx.Done():
				return
			}
		}
		_ = k.loop.do(k.ctx, func() { // it fails only if the run has ended anyway
			k.problem = ""
			if err != nil {
				k.loop.fail(fmt.Errorf("known.sources: %w", err))
			} else {
				done()
			}
		})
	})
}

// pauseAfter returns when to try again after a failure, or 0 if that would not help.
func pauseAfter(err error) time.Duration {
	switch {
	case errors.Is(err, download.ErrForbidden):
		return forbiddenPause
	case download.IsOutage(err):
		return outagePause
	}
	return 0
}

// report notes that a source is out of reach. Any goroutine but the loop's may call it.
func (k *lookups) report(cause error) {
	_ = k.loop.do(k.ctx, func() { // it fails only if the run has ended anyway
		if k.problem == "" {
			k.loop.notify("A source of known pages cannot be reached, so URLs at the last hop wait: %v", cause)
		}
		k.problem = cause.Error()
	})
}

// isBusy reports whether any host waits for a lookup.
func (k *lookups) isBusy() bool {
	k.start()
	return k != nil && len(k.waiting) > 0
}

func (k *lookups) status() api.Lookups {
	if k == nil {
		return api.Lookups{}
	}
	return api.Lookups{WaitingHosts: len(k.waiting), Problem: k.problem}
}

// close waits for the lookups, which end with their context.
func (k *lookups) close() {
	if k == nil {
		return
	}
	k.running.Wait()
	if k.sources != nil {
		_ = k.sources.Close() // they were only read
	}
}

// checkKnown finds the sources that are not there. The crawl's own folder is none: it would
// hold nothing that is still to be fetched.
func (p *Prepared) checkKnown() error {
	output, _ := os.Stat(p.Config.Output) // nil for a new crawl
	for _, source := range p.Config.Known.Sources {
		if err := urlindex.Check(source); err != nil {
			return fmt.Errorf("known.sources: %w", err)
		}
		if info, err := os.Stat(source); err == nil && os.SameFile(info, output) {
			return fmt.Errorf("known.sources: %s is this crawl's own output; give the new crawl a new folder", source)
		}
	}
	return nil
}
