package api

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Visit is one attempt at a URL. It has a Status, a Cause of failure, or the Rule
// under which no request was made.
type Visit struct {
	Time      time.Time  `json:"time"`
	Status    int        `json:"status,omitempty"`
	Cause     string     `json:"cause,omitempty"`
	Rule      string     `json:"rule,omitempty"`
	Detail    string     `json:"detail,omitempty"`
	Seconds   float64    `json:"seconds,omitempty"`
	Bytes     int64      `json:"bytes,omitempty"`
	Truncated string     `json:"truncated,omitempty"` // length, time or disconnect
	MediaType string     `json:"media_type,omitempty"`
	Title     string     `json:"title,omitempty"`
	Redirect  parser.URL `json:"redirect,omitempty"`
	SameAs    parser.URL `json:"same_as,omitempty"`   // whose payload its revisit record stands for
	Unchanged bool       `json:"unchanged,omitempty"` // that is its own URL
	Relevance *uint8     `json:"relevance,omitempty"` // to the topic, from 0 to 100
	Barren    bool       `json:"barren,omitempty"`    // it showed nothing new to its site
	Worker    string     `json:"worker,omitempty"`    // of a cluster, if another's folder has the records
	File      string     `json:"warc_file,omitempty"`
	Offset    int64      `json:"warc_offset,omitempty"`
}

func visitOf(e journal.Entry) Visit {
	v := e.AnyVisit()
	if v == nil {
		return Visit{} // the ledger has noted the damage
	}
	visit := Visit{
		Time: v.Start, Status: v.Status, Cause: v.Cause, Rule: v.Rule, Detail: v.Detail, Seconds: v.Took.Seconds(),
		Bytes: v.Bytes, MediaType: v.MediaType, Title: v.Title, File: v.Stored.File, Offset: v.Stored.ResponseOffset,
		Relevance: v.Relevance, Barren: v.IsBarren, Truncated: v.Truncated, Worker: v.Worker,
	}
	visit.Redirect, _ = v.Redirect()
	if v.Original != nil {
		visit.SameAs = v.Original.URL
		visit.Unchanged = v.Original.URL == v.URL
	}
	if v.Start.IsZero() {
		visit.Time = e.Time
	}
	return visit
}

// Outcome says in a few words what came of the visit.
func (v Visit) Outcome() string {
	switch {
	case v.Rule != "":
		return "not requested: " + DescribeRefusal(scope.Refusal{Rule: v.Rule, Detail: v.Detail})
	case v.Status == 0:
		return v.Cause + " (" + v.Detail + ")"
	case v.Redirect != "":
		return fmt.Sprintf("status %d to %s", v.Status, v.Redirect)
	}
	return fmt.Sprint("status ", v.Status)
}

func (v Visit) String() string {
	parts := []string{v.Outcome()}
	if v.Status != 0 {
		parts = append(parts, strings.TrimSpace(humanize.Bytes(uint64(v.Bytes))+" "+v.MediaType)+" in "+Span(v.Seconds))
	}
	if v.Truncated != "" {
		parts = append(parts, "cut short ("+v.Truncated+")")
	}
	if v.Status != 0 && v.Detail != "" {
		parts = append(parts, v.Detail)
	}
	if v.Unchanged {
		parts = append(parts, "unchanged")
	} else if v.SameAs != "" {
		parts = append(parts, "the same payload as "+string(v.SameAs))
	}
	if v.Relevance != nil {
		parts = append(parts, fmt.Sprintf("relevance %d of 100", *v.Relevance))
	}
	if v.Barren {
		parts = append(parts, "nothing new to its site")
	}
	if v.Offset > 0 {
		parts = append(parts, fmt.Sprintf("stored in %s at %d", v.File, v.Offset))
	}
	return strings.Join(parts, ", ")
}
