package archive

import (
	"errors"
	"io"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Visit undoes [Composer.Compose]: it returns what the records of one of the file's exchanges
// say of their visit, apart from the content of the response.
func (f *File) Visit(x *Exchange) (v journal.Visit, err error) {
	if x.Request == nil || !x.Outcome.Has("purpose") {
		return v, errors.New("the records are no whole visit")
	}
	v.URL = x.Request.URL()
	v.Addr, _ = netip.ParseAddr(x.Request.Header.Get(gowarc.WarcIPAddress)) // none if only a proxy knew it
	if v.Start, err = x.Request.Date(); err != nil {
		return v, err
	}
	readOutcome(&v, x.Outcome)

	records, err := io.ReadAll(f.Section(x.Request.Offset, x.End))
	if err != nil {
		return v, err
	}
	v.Stored = journal.Stored{File: f.Name, Offset: x.Request.Offset, Length: int64(len(records)), CRC: codec.Checksum(records)}
	if x.Response == nil {
		return v, nil
	}
	return v, readCapture(&v, x.Response)
}

// readOutcome takes a field that is missing for zero.
func readOutcome(v *journal.Visit, fields *gowarc.WarcFields) {
	purpose := fields.Get("purpose")
	if purpose == tdmrepPurpose {
		v.IsTDMRep = true
		purpose = journal.Robots.String()
	}
	for v.Purpose.String() != purpose && v.Purpose.String() != "unknown" {
		v.Purpose++
	}
	hop, _ := strconv.ParseUint(fields.Get("hop"), 10, 8)
	v.Hop = uint8(hop)
	v.Took, _ = time.ParseDuration(fields.Get("fetchTimeMs") + "ms")
	v.For = fields.Get("robotsFor")
	v.Bytes, _ = fields.GetInt64("bytesReceived")
	v.Cause, v.Detail, _ = strings.Cut(fields.Get("error"), ":")
	v.Detail = strings.TrimSpace(v.Detail)
}

func readCapture(v *journal.Visit, r *Record) (err error) {
	response, err := r.Response()
	if err != nil {
		return err
	}
	v.Stored.ResponseOffset = r.Offset
	v.Stored.ResponseLength = r.Length
	v.Stored.ResponseID = r.Header.Get(gowarc.WarcRecordID)
	v.Stored.IsEmpty = r.isEmpty()
	v.Digest = r.payloadDigest()
	v.Truncated = r.Header.Get(gowarc.WarcTruncated)
	if r.Type() == "response" {
		v.Bytes = int64(len(r.Block))
		v.IsChunked = len(r.Block)-response.HeaderLen > len(response.Payload)
		return nil
	}
	v.Original = &journal.Original{URL: parser.URL(r.Header.Get(gowarc.WarcRefersToTargetURI)), ID: r.Header.Get(gowarc.WarcRefersTo), Digest: v.Digest}
	v.Original.Date, err = time.Parse(time.RFC3339, r.Header.Get(gowarc.WarcRefersToDate))
	return err
}
