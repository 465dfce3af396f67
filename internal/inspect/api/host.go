package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/parser"
)

// mostHostURLs bounds the URLs that one question sorts while the crawl waits.
const mostHostURLs = 20_000

// HostDetail is where one host stands.
type HostDetail struct {
	Host
	IsKnown bool     `json:"known"`            // a URL of it has been queued, or it has been asked for one
	Slowed  string   `json:"slowed,omitempty"` // the delay that a command has set on it by name
	Traps   []string `json:"traps,omitempty"`  // of its site, by name
}

// State says in a word what the host is doing.
func (h HostDetail) State() string {
	switch {
	case h.BlockedBy != "":
		return "blocked"
	case !h.IsKnown:
		return Unseen
	case h.Cause != "":
		return "failing"
	case h.Queued > 0:
		return Queued
	}
	return "done"
}

// ParseHost reads a host's name, alone or in a URL.
func ParseHost(typed string) (string, error) {
	seed, err := seeds.Parse(typed)
	if err != nil {
		return "", BadRequest("%v", err)
	}
	return seed.URL.Host(), nil
}

// Host describes one host.
func (c *Client) Host(ctx context.Context, typed string) (HostDetail, error) {
	name, err := ParseHost(typed)
	if err != nil {
		return HostDetail{}, err
	}
	return ask(ctx, c, hostQuestion{name})
}

type hostQuestion struct{ Name string }

func (hostQuestion) path() string { return "/host" }

func (q hostQuestion) answer(l *ledger.View, _ *Live, now time.Time) HostDetail {
	h := HostDetail{Host: hostOf(l, q.Name, now)}
	h.BlockedBy = l.BlockedBy(q.Name)
	h.IsKnown = h.Queued > 0 || !l.Host(q.Name).LastEnd.IsZero()
	if delay, ok := l.Totals().Steering.Slowed[q.Name]; ok {
		h.Slowed = delay.String()
	}
	prefix := trap.Name(parser.Site(q.Name), "")
	for t := range l.Traps() {
		if strings.HasPrefix(t.Name, prefix) {
			h.Traps = append(h.Traps, t.Name)
		}
	}
	return h
}

// HostURL is one of a host's URLs, and what has become of it.
type HostURL struct {
	URL     parser.URL `json:"url"`
	Fate    string     `json:"fate"`
	Outcome string     `json:"outcome,omitempty"` // of its latest visit
}

// HostURLs is some of a host's URLs, in their order.
type HostURLs struct {
	List[HostURL]
	IsPartial bool `json:"partial,omitempty"` // the host has more than are counted
}

// HostURLs lists the URLs of a host that are queued, or whose turn has come.
func (c *Client) HostURLs(ctx context.Context, typed string, w Window) (HostURLs, error) {
	name, err := ParseHost(typed)
	if err != nil {
		return HostURLs{}, err
	}
	return ask(ctx, c, hostURLsQuestion{name, w})
}

type hostURLsQuestion struct {
	Name string
	Window
}

func (hostURLsQuestion) path() string { return "/host-urls" }

func (q hostURLsQuestion) answer(l *ledger.View, _ *Live, _ time.Time) HostURLs {
	isQueued := map[parser.URL]bool{}
	for page := range l.Pages(q.Name) {
		if len(isQueued) == mostHostURLs {
			break
		}
		isQueued[page.URL] = false
	}
	for u := range l.Queued(q.Name) {
		if len(isQueued) == mostHostURLs {
			break
		}
		isQueued[u] = true
	}

	urls := HostURLs{NewList[HostURL](q.Window), len(isQueued) == mostHostURLs}
	for _, u := range slices.Sorted(maps.Keys(isQueued)) {
		urls.Add(HostURL{URL: u, Fate: Queued})
	}
	for i := range urls.Rows {
		urls.Rows[i].describe(l, isQueued[urls.Rows[i].URL])
	}
	return urls
}

func (row *HostURL) describe(l *ledger.View, isQueued bool) {
	page, wasTried := l.Page(row.URL)
	if !wasTried {
		return
	}
	last := visitOf(l.Entry(page.LastVisit()))
	row.Outcome = last.Outcome()
	switch {
	case isQueued:
	case last.Rule != "":
		row.Fate = KeptOut
	case last.Status == 0 || last.Status >= http.StatusBadRequest:
		row.Fate = Failed
	default:
		row.Fate = Fetched
	}
}
