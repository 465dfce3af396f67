package audit

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

type auditor struct {
	Query
	*tally
	ctx context.Context //nolint:containedctx // an auditor lives for one call
	dir folder.Dir
	log io.Writer

	byHost, byAddr *timelines
	blind          []position // in order: where records could not be read
	promises       promises
	delivered      []*request // by other workers of a cluster
}

// Run audits a crawl folder, which it does not change. A crawl may be running in it.
// Progress goes to log, which may be nil.
func Run(ctx context.Context, dir folder.Dir, q Query, log io.Writer) (report Report, err error) {
	if err := archive.CheckFolder(dir); err != nil {
		return report, err
	}
	a := &auditor{Query: q, tally: newTally(q), ctx: ctx, dir: dir, log: log, byHost: newTimelines(), byAddr: newTimelines()}
	defer func() { err = errors.Join(err, a.byHost.close(), a.byAddr.close()) }()
	if err := a.gather(); err != nil {
		return report, err
	}
	// Read last, the promises cover every request that a running crawl made meanwhile.
	if a.promises, err = readPromises(dir); err != nil {
		return report, err
	}
	for _, r := range a.delivered {
		r.UserAgent = a.promises.at(r.Start).latest().userAgent
		if err := a.byHost.add(parser.URL(r.Robots.For).Host(), r); err != nil {
			return report, err
		}
	}
	a.replayHosts()
	a.replayAddresses()
	return a.finish(a.promises), ctx.Err()
}

// keep files a request under everything that it bears on.
func (a *auditor) keep(r *request) (err error) {
	host := r.URL.Host()
	r.IsContext = !a.Subject.covers(host, r.Addr)
	if !r.IsContext || r.Robots != nil {
		err = a.byHost.add(host, r)
	}
	if !r.IsContext && r.Addr.IsValid() {
		brief := request{Position: r.Position, File: r.File, Offset: r.Offset, URL: r.URL, Start: r.Start}
		err = errors.Join(err, a.byAddr.add(r.Addr.String(), &brief))
	}
	if r.Robots != nil && parser.URL(r.Robots.For).Host() != host {
		r.IsContext = true
		err = errors.Join(err, a.byHost.add(parser.URL(r.Robots.For).Host(), r))
	}
	return err
}

func (a *auditor) replayHosts() {
	h := &host{auditor: a}
	for name, r := range a.byHost.all(a.ctx) {
		if h.origins == nil || name != h.summary.Host {
			h.finish()
			h = &host{auditor: a, summary: Host{Host: name}, origins: map[string]*origin{}}
		}
		h.replay(r)
	}
	h.finish()
}

func (a *auditor) replayAddresses() {
	var previousAddr string
	var previous *request
	for addr, r := range a.byAddr.all(a.ctx) {
		if addr == previousAddr && a.overlaps(r.Start, r.Start) {
			if gap, owed := r.Start.Sub(previous.Start), a.promises.at(r.Start).latest().IPDelay.Duration; gap < owed-tolerance {
				a.breach(r, "ip_delay", "it began %s after %s did, both at %s, and %s was owed", brief(gap), previous.URL, addr, owed)
			}
		}
		previousAddr, previous = addr, r
	}
}

// timelines sorts requests on disk: by a name, then by time, then as they were archived.
type timelines struct {
	sorter *extsort.Sorter
	codec  codec.Codec[request]
	line   []byte
	err    error
}

func newTimelines() *timelines {
	return &timelines{sorter: extsort.New("", 32<<20), codec: codec.New[request]()}
}

func (t *timelines) add(name string, r *request) error {
	encoded, err := t.codec.Encode(r)
	t.line = append(append(t.line[:0], name...), '\n') // which no header value holds
	t.line = binary.BigEndian.AppendUint64(t.line, uint64(r.Start.UnixMicro()))
	t.line = append(binary.BigEndian.AppendUint64(t.line, uint64(r.Position)), encoded...)
	t.sorter.Add(t.line)
	return err
}

// all ends early on an error, which close reports.
func (t *timelines) all(ctx context.Context) iter.Seq2[string, *request] {
	return func(yield func(string, *request) bool) {
		for line := range t.sorter.All() {
			name, rest, _ := bytes.Cut(line, []byte{'\n'})
			var r request
			r, t.err = t.codec.Decode(rest[16:])
			if t.err != nil || ctx.Err() != nil || !yield(string(name), &r) {
				return
			}
		}
	}
}

func (t *timelines) close() error { return errors.Join(t.err, t.sorter.Close()) }
