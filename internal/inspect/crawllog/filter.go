package crawllog

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/parser"
)

// The statuses of a URL without an answer.
const (
	failed  = "failed"
	keptOut = "kept-out"
)

// Filter chooses rows. A row must pass each kind of test that is set, by any one of its
// values. The zero value passes all.
type Filter struct {
	Since, Until time.Time // Until is not included
	MinScore     int64     // from 0 to 100; above 0 it needs a page with a score
	Unique       bool      // no exact or near duplicates
	// NewAgainst, if set, passes only the URLs that none of its sources holds.
	NewAgainst *urlindex.Set

	hosts    []string
	targets  *scope.Targets
	statuses []string
	types    scope.Types
	hops     [][2]int64 // the least and the most
}

// AddHost passes the URLs of one host, as it is typed.
func (f *Filter) AddHost(typed string) error {
	raw := strings.TrimSpace(typed)
	if !strings.Contains(raw, "://") {
		raw = "http://" + raw
	}
	u, err := parser.ParseURL(raw)
	if err != nil || u.Target() != "/" || strings.ContainsAny(raw, "*,@") {
		return fmt.Errorf("%.100q is not one host; a target can name a domain, a part of a site or a pattern", typed)
	}
	f.hosts = append(f.hosts, u.Host())
	return nil
}

// AddTarget passes what a target of control block would cover, besides the hosts.
func (f *Filter) AddTarget(typed string) error {
	if f.targets == nil {
		f.targets = new(scope.Targets)
	}
	return f.targets.Add(typed)
}

// AddStatuses takes a list such as "200,4xx,failed,kept-out".
func (f *Filter) AddStatuses(typed string) error {
	for _, status := range split(typed) {
		code, err := strconv.Atoi(strings.Replace(status, "xx", "00", 1))
		isCode := err == nil && len(status) == 3 && code >= 100
		if !isCode && status != failed && status != keptOut {
			return fmt.Errorf("%.100q is not a status such as 200, 4xx, %s or %s", status, failed, keptOut)
		}
		f.statuses = append(f.statuses, status)
	}
	return nil
}

// HasStatuses reports whether any were added.
func (f *Filter) HasStatuses() bool { return len(f.statuses) > 0 }

// AddTypes takes a list such as "text/html,image/*,pdf".
func (f *Filter) AddTypes(typed string) error {
	types, err := scope.ParseTypes(split(typed)...)
	f.types = append(f.types, types...)
	return err
}

// AddHops takes a list such as "0,2-4".
func (f *Filter) AddHops(typed string) error {
	for _, span := range split(typed) {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		least, firstErr := strconv.ParseUint(first, 10, 8)
		most, lastErr := strconv.ParseUint(last, 10, 8)
		if firstErr != nil || lastErr != nil || least > most {
			return fmt.Errorf("%.100q is not a hop or a range of hops, such as 1 or 0-2", span)
		}
		f.hops = append(f.hops, [2]int64{int64(least), int64(most)})
	}
	return nil
}

func split(list string) []string {
	words := strings.Split(strings.ToLower(list), ",")
	for i := range words {
		words[i] = strings.TrimSpace(words[i])
	}
	return words
}

// mayPass is as much of [Filter.passes] as a URL alone can tell.
func (f *Filter) mayPass(u parser.URL) bool {
	return f.targets != nil && f.targets.HasAddresses() || f.hasPlace(u, netip.Addr{})
}

func (f *Filter) passes(p *Page) bool {
	inTime := !p.Time.Before(f.Since) && (f.Until.IsZero() || p.Time.Before(f.Until))
	scoresEnough := f.MinScore <= 0 || p.Score != nil && *p.Score >= f.MinScore
	isRepeat := f.Unique && p.Duplicate != ""
	return inTime && scoresEnough && !isRepeat &&
		f.hasStatus(p) && f.hasHop(p.Hop) && f.types.Has(p.MediaType) && f.hasPlace(p.URL, p.Visit.Addr)
}

func (f *Filter) hasPlace(u parser.URL, addr netip.Addr) bool {
	if f.targets == nil {
		return len(f.hosts) == 0 || slices.Contains(f.hosts, u.Host())
	}
	return f.targets.Covers(u, addr) || slices.Contains(f.hosts, u.Host())
}

func (f *Filter) hasStatus(p *Page) bool {
	if len(f.statuses) == 0 {
		return true
	}
	code := strconv.Itoa(p.Visit.Status)
	return slices.ContainsFunc(f.statuses, func(status string) bool {
		switch status {
		case failed:
			return p.Failure != ""
		case keptOut:
			return p.Rule != ""
		}
		return strings.HasPrefix(code, strings.TrimSuffix(status, "xx"))
	})
}

func (f *Filter) hasHop(hop *int64) bool {
	return len(f.hops) == 0 || hop != nil && slices.ContainsFunc(f.hops, func(span [2]int64) bool { return span[0] <= *hop && *hop <= span[1] })
}
