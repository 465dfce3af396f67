package crawllog

import (
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// The kinds of duplicate.
const (
	Exact = "exact"
	Near  = "near"
)

// Row is a URL with its latest answer or, if it has had none, its latest attempt. Every
// row has every field, so that a reader which guesses the columns from the first rows is right.
type Row struct {
	Time        time.Time  `json:"time" parquet:"time,timestamp(microsecond)"`
	Status      *int64     `json:"status" parquet:"status"`
	Failure     string     `json:"failure" parquet:"failure"`
	Rule        string     `json:"rule" parquet:"rule"`
	MediaType   string     `json:"media_type" parquet:"media_type"`
	Bytes       int64      `json:"bytes" parquet:"bytes"`
	Hop         *int64     `json:"hop" parquet:"hop"` // nil for an asset
	URL         parser.URL `json:"url" parquet:"url"`
	Title       string     `json:"title" parquet:"title"`
	Score       *int64     `json:"score" parquet:"score"`
	Via         string     `json:"via" parquet:"via"`
	FoundOn     parser.URL `json:"found_on" parquet:"found_on"`
	Duplicate   string     `json:"duplicate" parquet:"duplicate"`
	DuplicateOf parser.URL `json:"duplicate_of" parquet:"duplicate_of"`
	Truncated   string     `json:"truncated" parquet:"truncated"`
	Noindex     bool       `json:"noindex" parquet:"noindex"`
	OptOuts     string     `json:"opt_outs" parquet:"opt_outs"`
	Shell       bool       `json:"shell" parquet:"shell"`
	Blocked     bool       `json:"blocked" parquet:"blocked"`
	Purpose     string     `json:"purpose" parquet:"purpose"`
	Detail      string     `json:"detail" parquet:"detail"`
	Digest      string     `json:"digest" parquet:"digest"`
	WARCFile    string     `json:"warc_file" parquet:"warc_file"`
	WARCOffset  *int64     `json:"warc_offset" parquet:"warc_offset"`
	WARCLength  *int64     `json:"warc_length" parquet:"warc_length"`
}

// Page is a row with what it was made from.
type Page struct {
	Row
	Visit *journal.Visit // without its links
	Entry int64          // of the visit
	// Confirmed is the 304 that last said that the page is unchanged, or nil.
	Confirmed *journal.Visit
	// SiteOptOuts is what the origin's latest robots.txt and tdmrep.json reserve of the URL.
	SiteOptOuts parser.OptOuts
	Position    int64 // from 1 to [Log.Len]
}

// Reserved returns all that is reserved of the page, as far as the journal knows.
func (p *Page) Reserved() parser.OptOuts {
	all := p.SiteOptOuts.Add(p.Visit.OptOuts)
	if p.Confirmed != nil {
		all = all.Add(p.Confirmed.OptOuts)
	}
	return all
}

// rowOf returns what a visit itself says.
func rowOf(v *journal.Visit) Row {
	row := Row{
		Time: v.Start.UTC().Truncate(time.Microsecond), Failure: v.Cause, Rule: v.Rule, Detail: valid(v.Detail),
		URL: v.URL, Purpose: v.Purpose.String(), MediaType: valid(v.MediaType), Bytes: v.Bytes, Digest: v.Digest,
		Title: valid(v.Title), Truncated: v.Truncated, Noindex: v.Noindex, Shell: v.IsShell,
	}
	if v.Status != 0 {
		row.Status = new(int64(v.Status))
	}
	if v.Relevance != nil {
		row.Score = new(int64(*v.Relevance))
	}
	if v.Original != nil && v.Original.URL != v.URL {
		row.Duplicate = Exact
		row.DuplicateOf = v.Original.URL
	}
	if v.Stored.ResponseLength > 0 {
		row.WARCFile = v.Stored.File
		row.WARCOffset = &v.Stored.ResponseOffset
		row.WARCLength = &v.Stored.ResponseLength
	}
	return row
}

// valid mends what a server sent, since readers of Parquet refuse a file with one bad string.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
