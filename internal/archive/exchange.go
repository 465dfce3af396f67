package archive

import (
	"errors"
	"io"
	"iter"
	"strconv"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Exchange is the records of one visit.
type Exchange struct {
	Request  *Record            // nil only in a file that this program did not write
	Response *Record            // or revisit; nil if there was no answer
	Outcome  *gowarc.WarcFields // the metadata record's block
	End      int64              // in the file
}

// First returns the record that names the visit's URL, time and address.
func (x *Exchange) First() *Record {
	if x.Request != nil {
		return x.Request
	}
	return x.Response
}

// Exchanges yields the visits from start to end, and ends with an error at the first
// fault. An open file ends quietly after its last whole visit.
func (f *File) Exchanges(start, end int64) iter.Seq2[*Exchange, error] {
	return func(yield func(*Exchange, error) bool) {
		var x *Exchange
		flush := func() bool {
			whole := x
			x = nil
			return whole == nil || yield(whole, nil)
		}
		for r, err := range f.records(start, end) {
			if err != nil {
				if isUnfinished := f.IsOpen && errors.Is(err, io.ErrUnexpectedEOF); !isUnfinished && flush() {
					yield(nil, err)
				}
				return
			}
			switch kind := r.Type(); {
			case kind == "request" || r.IsCapture():
				if x == nil || !x.join(r) {
					if !flush() {
						return
					}
					x = &Exchange{Outcome: new(gowarc.WarcFields)}
					x.join(r)
				}
			case kind == "metadata" && x != nil:
				x.conclude(r)
				if !flush() {
					return
				}
			}
		}
		if !f.IsOpen {
			flush()
		}
	}
}

// captureAt returns a response or revisit record, with all that is known of what the server sent.
func (f *File) captureAt(offset int64) (*Record, error) {
	record, err := f.RecordAt(offset)
	if err == nil && record.isEmpty() {
		for x, err := range f.Exchanges(offset, f.Size) {
			if err == nil {
				record = x.Response
			}
			break
		}
	}
	return record, err
}

// Skim returns a visit that the file [File.Holds], with little more of the response than
// its header.
func (f *File) Skim(stored journal.Stored) (x *Exchange, err error) {
	x = &Exchange{End: stored.Offset + stored.Length}
	if x.Request, err = f.recordIn(stored.Offset, x.End); err != nil {
		return nil, err
	}
	at := stored.Offset + x.Request.Length
	if stored.ResponseLength > 0 {
		if x.Response, err = f.headIn(at, at+stored.ResponseLength); err != nil {
			return nil, err
		}
	}
	metadata, err := f.recordIn(at+stored.ResponseLength, x.End)
	if err != nil {
		return nil, err
	}
	x.conclude(metadata)
	return x, nil
}

// join adds a request or its answer, unless that belongs to another visit.
func (x *Exchange) join(r *Record) bool {
	slot := &x.Request
	if r.IsCapture() {
		slot = &x.Response
	}
	if first := x.First(); *slot != nil || first != nil && first.URL() != r.URL() {
		return false
	}
	*slot, x.End = r, r.Offset+r.Length
	return true
}

// conclude adds the metadata record.
func (x *Exchange) conclude(r *Record) {
	x.Outcome = parseFields(string(r.Block))
	x.End = r.Offset + r.Length
	if x.Response != nil {
		x.Response.notModified, _ = strconv.Unquote(x.Outcome.Get(headerField)) // "" if there is none
	}
}
