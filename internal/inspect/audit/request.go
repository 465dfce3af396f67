package audit

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	longestRetryAfter = 365 * 24 * time.Hour
	maxRobotsDecoded  = 8 * parser.MaxRobotsSize
)

// position orders the records of all files: a file's rank, then the offset in it.
type position uint64

func positionOf(rank int, offset int64) position { return position(rank+1)<<44 | position(offset) }

// request is what one visit's records say.
type request struct {
	_ struct{} `cbor:",toarray"`

	Position   position
	File       string
	Offset     int64
	URL        parser.URL
	Addr       netip.Addr
	Start      time.Time
	Took       time.Duration
	Purpose    string
	UserAgent  string
	Status     int // 0 if there was no answer
	Bytes      int64
	RetryAfter time.Duration
	Robots     *robotsAnswer
	// IsContext marks one that is there for its robots.txt, and is not itself audited.
	IsContext bool

	breaches []Breach // once it has been judged
}

// robotsAnswer is one step of the search for an origin's robots.txt.
type robotsAnswer struct {
	_ struct{} `cbor:",toarray"`

	For        string
	IsRedirect bool
	Failed     bool
	Body       []byte
}

func (r *request) end() time.Time { return r.Start.Add(r.Took) }

// agent returns the product token that robots.txt addresses.
func (r *request) agent() string {
	token, _, _ := strings.Cut(r.UserAgent, "/")
	return token
}

func readRequest(x *archive.Exchange) (r *request, err error) {
	first := x.First()
	r = &request{Offset: first.Offset, URL: first.URL(), Purpose: cmp.Or(x.Outcome.Get("purpose"), "page")}
	r.Addr, _ = netip.ParseAddr(first.Header.Get(gowarc.WarcIPAddress)) // there is none if only a proxy knew it
	r.Took, _ = time.ParseDuration(x.Outcome.Get("fetchTimeMs") + "ms")
	if r.Start, err = first.Date(); err != nil {
		return nil, err
	}
	if x.Request != nil {
		_, rest, _ := bytes.Cut(x.Request.Block, []byte("\nUser-Agent:"))
		value, _, _ := bytes.Cut(rest, []byte("\n"))
		r.UserAgent = string(bytes.TrimSpace(value))
	}
	if origin := x.Outcome.Get("robotsFor"); origin != "" {
		r.Robots = &robotsAnswer{For: origin, Failed: true}
	}
	if x.Response == nil {
		return r, nil
	}

	response, err := x.Response.Response()
	if err != nil {
		return nil, err
	}
	r.Status = response.Status
	if r.Status >= 300 {
		r.RetryAfter = wire.RetryAfter(response.Header, wire.Date(response.Header, r.end()), longestRetryAfter)
	}
	if r.Bytes, err = x.Outcome.GetInt64("bytesReceived"); err != nil {
		r.Bytes, _ = x.Response.Header.GetInt64(gowarc.ContentLength) // a record is not read without one
	}
	if r.Robots != nil {
		r.Robots.read(r.URL, response, x.Response.Header.Get(gowarc.WarcTruncated))
	}
	return r, nil
}

// deliveredRequest stands for a step in the search for a robots.txt that another worker of a
// cluster took. Its records are in that worker's folder, so here the journal's word is taken.
func deliveredRequest(v *journal.Visit) *request {
	_, isRedirect := v.Redirect()
	answer := &robotsAnswer{For: v.For, IsRedirect: isRedirect, Failed: v.Cause != "" || v.IsTransient(), Body: v.Robots}
	return &request{URL: v.URL, Start: v.Start, Took: v.Took, Status: v.Status, Robots: answer, IsContext: true}
}

// read follows RFC 9309 §2.3.1, except that 408 and 429 are "not now" and 501 is "never".
func (a *robotsAnswer) read(u parser.URL, response *wire.Response, truncated string) {
	status := response.Status
	a.Failed = status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented || truncated != "" && truncated != wire.CutByLength
	switch status / 100 {
	case 2:
		body, err := new(wire.Decoder).Decode(response, maxRobotsDecoded)
		a.Failed = a.Failed || err != nil && !errors.Is(err, wire.ErrDecodedLimit) && truncated == ""
		a.Body = body[:min(len(body), parser.MaxRobotsSize+1)]
	case 3:
		links := new(parser.Extractor).Extract(parser.Response{URL: u, Status: status, Header: response.Header}).Links
		a.IsRedirect = len(links) > 0 && links[0].Kind == parser.Redirect && links[0].URL.IsWeb()
	}
}
