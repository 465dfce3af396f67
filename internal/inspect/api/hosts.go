package api

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// examinedHosts bounds the rows that one question reads while the crawl waits.
const examinedHosts = 10_000

// Host is one row of the host table.
type Host struct {
	Name      string     `json:"host"`
	Addr      netip.Addr `json:"address,omitzero"`
	Pages     int64      `json:"pages"`
	Queued    int64      `json:"queued"`
	Requests  int64      `json:"requests"`
	Bytes     int64      `json:"bytes"`
	Failures  int64      `json:"failures"`
	CopyOf    string     `json:"copy_of,omitempty"` // the host that it mirrors
	BlockedBy string     `json:"blocked_by,omitempty"`

	// The pause that the host is owed after its last response, and the rule that sets it.
	WaitSeconds float64   `json:"wait_seconds"`
	WaitRule    string    `json:"wait_rule"`
	NotBefore   time.Time `json:"not_before,omitzero"` // if that is still to come
	Cause       string    `json:"cause,omitempty"`     // of the failures that hold it up

	// How long its queue will take, and the rule that makes it so long.
	SecondsLeft float64 `json:"seconds_left"`
	LimitedBy   string  `json:"limited_by,omitempty"`

	turns int64 // of Queued, what its budgets leave
}

// HostQuery picks rows of the host table.
type HostQuery struct {
	Search string // part of a name, a URL, or an address
	Sort   string // a field of [Host]; "pages" if empty
	Window
}

// HostTable answers a [HostQuery].
type HostTable struct {
	Window
	Matched  int    `json:"matched"`
	Examined int    `json:"examined"` // of those, the ones that were sorted
	Hosts    []Host `json:"hosts"`
}

// Hosts returns rows of the host table.
func (c *Client) Hosts(ctx context.Context, q HostQuery) (HostTable, error) {
	if hostOrder(q.Sort) == nil {
		return HostTable{}, BadRequest("cannot sort by %.40q: use host, pages, queued, requests, bytes, failures, wait_seconds or seconds_left", q.Sort)
	}
	return ask(ctx, c, q)
}

func (HostQuery) path() string { return "/hosts" }

func (q HostQuery) answer(l *ledger.View, _ *Live, now time.Time) HostTable {
	return HostsOf(l, q, now)
}

// HostsOf is [Client.Hosts] for an open ledger.
func HostsOf(l *ledger.View, q HostQuery, now time.Time) HostTable {
	matches := hostMatcher(l, q.Search)
	sorted, matched := examine(l, now, matches)
	if order := hostOrder(q.Sort); order != nil {
		slices.SortFunc(sorted, func(a, b Host) int { return cmp.Or(cmp.Compare(order(&b), order(&a)), cmp.Compare(a.Name, b.Name)) })
	}
	rows := NewList[Host](q.Window)
	isListed := make(map[string]bool, len(sorted))
	for _, h := range sorted {
		rows.Add(h)
		isListed[h.Name] = true
	}
	for name, waiting := range l.Hosts() { // those that were not sorted follow, as they were met
		if len(rows.Rows) >= q.Limit || rows.Total == matched {
			break
		}
		if !isListed[name] && matches(name, waiting) {
			rows.Add(Host{Name: name})
		}
	}
	for i := range rows.Rows {
		h := &rows.Rows[i]
		if !isListed[h.Name] {
			*h = hostOf(l, h.Name, now)
		}
		h.BlockedBy = l.BlockedBy(h.Name)
	}
	return HostTable{Window: q.Window, Matched: matched, Examined: len(sorted), Hosts: rows.Rows}
}

// hostMatcher returns the test for hosts at an address, or else for those whose name holds what was typed.
func hostMatcher(l *ledger.View, typed string) func(name string, waiting int64) bool {
	part := strings.ToLower(strings.TrimSpace(typed))
	if addr, err := netip.ParseAddr(strings.Trim(part, "[]")); err == nil {
		return func(name string, _ int64) bool {
			return l.Host(name).Addr == addr || strings.Trim(name, "[]") == addr.String()
		}
	}
	if strings.ContainsAny(part, "/:") {
		if name, err := ParseHost(part); err == nil {
			part = name
		}
	} else if name, err := release.ParseName(part); err == nil {
		part = name
	}
	return func(name string, _ int64) bool { return strings.Contains(name, part) }
}

// hostOrder returns what puts a host first, or nil if there is no such field.
func hostOrder(field string) func(*Host) float64 {
	return map[string]func(*Host) float64{
		"host":         func(*Host) float64 { return 0 },
		"pages":        func(h *Host) float64 { return float64(h.Pages) },
		"queued":       func(h *Host) float64 { return float64(h.Queued) },
		"requests":     func(h *Host) float64 { return float64(h.Requests) },
		"bytes":        func(h *Host) float64 { return float64(h.Bytes) },
		"failures":     func(h *Host) float64 { return float64(h.Failures) },
		"wait_seconds": func(h *Host) float64 { return h.WaitSeconds },
		"seconds_left": func(h *Host) float64 { return h.SecondsLeft },
	}[cmp.Or(field, "pages")]
}

// examine reads the rows of the hosts that match. Of too many it takes those with the
// longest queues, and then those met first.
func examine(l *ledger.View, now time.Time, matches func(name string, waiting int64) bool) (hosts []Host, matched int) {
	type candidate struct {
		name    string
		waiting int64
		place   int
	}
	best := heap.New(func(a, b candidate) bool { return a.waiting < b.waiting || a.waiting == b.waiting && a.place > b.place }, nil)
	for name, waiting := range l.Hosts() {
		if !matches(name, waiting) {
			continue
		}
		matched++
		if best.Len() == examinedHosts && waiting > best.Min().waiting {
			best.Remove(0)
		}
		if best.Len() < examinedHosts {
			best.Push(candidate{name, waiting, matched})
		}
	}
	hosts = make([]Host, best.Len())
	for i := range hosts {
		hosts[i] = hostOf(l, best.Remove(0).name, now)
	}
	shareAddresses(hosts, l.Config().Politeness.IPDelay.Seconds())
	return hosts, matched
}

func hostOf(l *ledger.View, name string, now time.Time) Host {
	row := l.Host(name)
	wait, cause := l.Wait(name)
	h := Host{
		Name: name, Addr: row.Addr, Pages: row.Pages, Queued: l.Waiting(name), Requests: row.Requests, Bytes: row.Bytes, Failures: row.Failures,
		CopyOf: row.CopyOf, WaitSeconds: wait.Length.Seconds(), WaitRule: wait.Reason, Cause: cause,
	}
	if wait.Until.After(now) {
		h.NotBefore = wait.Until
	}
	h.turns, h.LimitedBy = l.Turns(name)
	if h.turns > 0 {
		h.SecondsLeft = max(0, wait.Until.Sub(now).Seconds()) + float64(h.turns-1)*wait.Usual.Seconds() + float64(h.turns)*row.LastTook.Seconds()
		h.LimitedBy = wait.Reason
		if row.LastTook > wait.Length {
			h.LimitedBy = byResponses
		}
	}
	return h
}

// shareAddresses lengthens the forecasts of hosts that take turns at one address. By the
// time one has had its n turns, each neighbour has had as many, or all that it needed.
func shareAddresses(hosts []Host, ipDelay float64) {
	neighbours := map[netip.Addr][]*Host{}
	for i := range hosts {
		if h := &hosts[i]; h.turns > 0 && h.Addr.IsValid() {
			neighbours[h.Addr] = append(neighbours[h.Addr], h)
		}
	}
	for _, group := range neighbours {
		slices.SortFunc(group, func(a, b *Host) int { return cmp.Compare(a.turns, b.turns) })
		var shorter int64
		for i, h := range group {
			if seconds := float64(shorter+h.turns*int64(len(group)-i)-1) * ipDelay; seconds > h.SecondsLeft {
				h.SecondsLeft, h.LimitedBy = seconds, byAddress
			}
			shorter += h.turns
		}
	}
}
