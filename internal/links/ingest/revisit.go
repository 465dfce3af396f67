package ingest

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// A revisit record has no body, and the response that it repeats may be in any file,
// under any URL. So it is first noted as a 304, which leaves its URL's links alone.
// When all inputs are in, they are searched for the payloads that are wanted, and
// each such visit is appended again, with the links that the payload has at its URL.

const awaiting = "a revisit record, whose payload is elsewhere"

func awaitsPayload(v *journal.Visit) bool { return v.Detail == awaiting }

// fromRevisit takes the record's HTTP header, which is nil if it has none.
func (c *converter) fromRevisit(v *journal.Visit, r warcscan.Record, header *wire.Response) {
	if header != nil {
		c.fromResponse(v, &wire.Response{Status: header.Status, Header: header.Header})
		hasFormat := parser.Response{Header: header.Header}.Format() != parser.OtherFormat
		mayLink := v.Purpose == journal.Robots || hasFormat || slices.Contains([]string{"", "text/xml", "application/xml"}, v.MediaType)
		if v.Status/100 != 2 || !mayLink {
			return
		}
	}
	v.Status = http.StatusNotModified
	v.Digest = strings.Clone(r.Field("WARC-Payload-Digest"))
	if v.Digest != "" && path.Base(r.Field("WARC-Profile")) != "server-not-modified" {
		v.Detail = awaiting
	}
}

func (b *builder) resolveRevisits(ctx context.Context) error {
	if err := b.flush(); err != nil || len(b.state.Revisits) == 0 || b.state.Sought == b.journal.Size() {
		return err
	}
	b.notice("Looking for the payloads of revisit records.")
	b.bar = progress.Bytes(nil, "", -1)
	var inputs []input // of every build so far; one that has gone since is passed over
	for _, location := range slices.Sorted(maps.Keys(b.state.Inputs)) {
		if b.state.Inputs[location].HasBodies {
			inputs = append(inputs, input{name: location, location: location})
		}
	}
	if _, err := b.each(ctx, inputs, (*worker).findPayloads); err != nil && !errors.Is(err, errAllFound) {
		return err
	}
	b.state.Sought = b.journal.Size() + int64(len(b.unwritten))
	return nil
}

var errAllFound = errors.New("no revisit awaits a payload")

func (w *worker) findPayloads(ctx context.Context, in input) error {
	return w.scan(ctx, in, func(record warcscan.Record, fault error) error {
		if fault != nil || !isResponse(record) {
			return nil
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if err := w.resolve(record); err != nil || len(w.state.Revisits) > 0 {
			return err
		}
		return errAllFound
	})
}

// resolve completes the revisits that await a record's payload. The caller holds the mutex.
func (w *worker) resolve(record warcscan.Record) error {
	digest := record.Field("WARC-Payload-Digest")
	if len(w.state.Revisits[digest]) == 0 {
		return nil
	}
	original, err := wire.Parse(record.Block)
	if err != nil {
		return nil // it was reported when it was first read
	}
	original.Status = http.StatusOK
	for _, name := range []string{"Link", "Content-Location", "Refresh"} { // a revisit has links of its own from these
		original.Header.Del(name)
	}
	for _, offset := range w.state.Revisits[digest] {
		e, err := w.journal.At(offset)
		if err != nil {
			return err
		}
		v, own := e.Visit, e.Visit.Links
		v.Detail = ""
		w.fromResponse(v, original)
		w.state.Regained += int64(len(v.Links))
		v.Links = slices.Concat(own, v.Links)
		if _, err := w.append(v); err != nil {
			return err
		}
	}
	delete(w.state.Revisits, digest)
	return nil
}
