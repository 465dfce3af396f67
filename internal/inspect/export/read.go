package export

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/inspect/pagetext"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxDecoded is as much of a body as the crawl itself reads under default settings.
const maxDecoded = 40 << 20

// Document is a page as JSON lines and Parquet have it.
type Document struct {
	ID          string     `json:"id" parquet:"id"` // of its WARC record
	URL         parser.URL `json:"url" parquet:"url"`
	Date        time.Time  `json:"date" parquet:"date,timestamp(microsecond)"`
	Title       string     `json:"title" parquet:"title"`
	Language    string     `json:"language" parquet:"language"`
	Text        string     `json:"text" parquet:"text"`
	Status      int64      `json:"status" parquet:"status"`
	MediaType   string     `json:"media_type" parquet:"media_type"`
	Hop         *int64     `json:"hop" parquet:"hop"`
	Score       *int64     `json:"score" parquet:"score"`
	DuplicateOf parser.URL `json:"duplicate_of" parquet:"duplicate_of"`
	Truncated   string     `json:"truncated" parquet:"truncated"`
	Noindex     bool       `json:"noindex" parquet:"noindex"`
	OptOuts     string     `json:"opt_outs" parquet:"opt_outs"`
	Digest      string     `json:"digest" parquet:"digest"`
}

type verdict uint8

const (
	wanted verdict = iota
	blocked
	reserved
	notText
	empty
	otherLanguage
)

// reading is what came of reading a page.
type reading struct {
	page     *crawllog.Page
	verdict  verdict
	optOuts  parser.OptOuts
	document *Document
}

// reader judges pages and takes their text, on one goroutine.
type reader struct {
	options   *Options
	files     files
	decoder   wire.Decoder
	extractor parser.Extractor
}

// Do is part of [ordered.Worker].
func (r *reader) Do(p *crawllog.Page) (*reading, error) {
	switch {
	case p.Blocked:
		return &reading{page: p, verdict: blocked}, nil
	case r.options.Format == WARC && len(r.options.Languages) == 0:
		return &reading{page: p}, nil
	case !pagetext.IsText(p.MediaType):
		return &reading{page: p, verdict: notText}, nil
	}
	response, err := r.response(p.Visit)
	if err != nil {
		return nil, err
	}
	result := &reading{page: p}
	if result.optOuts, err = r.optOuts(p, response); err != nil {
		return nil, err
	}
	if result.optOuts.ReserveText() && r.options.Format != WARC && !r.options.IncludeReserved {
		result.verdict = reserved
		return result, nil
	}
	text := pagetext.Extract(response, r.options.Text)
	switch {
	case text.Text == "":
		result.verdict = empty
	case len(r.options.Languages) > 0 && !slices.Contains(r.options.Languages, text.Language):
		result.verdict = otherLanguage
	}
	result.document = &Document{
		ID: p.Visit.Stored.ResponseID, URL: p.URL, Date: p.Time.Truncate(time.Second), Title: text.Title, Language: text.Language, Text: text.Text,
		Status: *p.Status, MediaType: p.MediaType, Hop: p.Hop, Score: p.Score, DuplicateOf: p.DuplicateOf,
		Truncated: p.Truncated, Noindex: p.Noindex, OptOuts: result.optOuts.String(), Digest: p.Digest,
	}
	return result, nil
}

// response returns a visit's own header with its body, wherever that is stored. The body
// is valid until the next call.
func (r *reader) response(v *journal.Visit) (parser.Response, error) {
	own, err := parsed(r.files.capture(v))
	payload := own
	if err == nil && v.Original != nil {
		payload, err = parsed(r.files.original(v))
	}
	if err != nil {
		return parser.Response{}, err
	}
	body, _ := r.decoder.Decode(payload, maxDecoded) // of a page that was cut short, what can be decoded will do
	return parser.Response{URL: v.URL, Status: own.Status, Header: own.Header, Body: body}, nil
}

func parsed(record *archive.Record, err error) (*wire.Response, error) {
	if err != nil {
		return nil, err
	}
	response, err := wire.Parse(record.Block)
	if err != nil {
		return nil, fmt.Errorf("the capture of %s: %w", record.URL(), err)
	}
	return response, nil
}

// optOuts judges by the records and not the journal, which lacks the opt-outs of old visits.
func (r *reader) optOuts(p *crawllog.Page, response parser.Response) (parser.OptOuts, error) {
	response.Status = http.StatusOK // of others only the header would be read
	all := p.SiteOptOuts.Add(r.extractor.Extract(response).OptOuts)
	if p.Confirmed == nil || p.Confirmed.Stored.ResponseLength == 0 {
		return all, nil
	}
	record, err := r.files.capture(p.Confirmed)
	if err != nil {
		return 0, err
	}
	all |= p.Confirmed.OptOuts
	if confirmation, err := wire.Parse(record.Block); err == nil { // a revisit's block may be empty
		all |= r.extractor.Extract(parser.Response{URL: p.URL, Status: confirmation.Status, Header: confirmation.Header}).OptOuts
	}
	return all, nil
}
