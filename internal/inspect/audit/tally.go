package audit

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
)

// tally adds requests up into a report, in memory that does not grow with their number.
type tally struct {
	query    Query
	report   Report
	gaps     map[time.Duration]int64 // to the millisecond
	gapCount int64
	minutes  map[time.Time]int64
}

func newTally(q Query) *tally {
	return &tally{query: q, gaps: map[time.Duration]int64{}, minutes: map[time.Time]int64{}, report: Report{
		Subject: q.Subject.String(), From: q.From.UTC(), To: q.To.UTC(),
		Statuses: map[int]int64{}, Purposes: map[string]int64{}, Broken: map[string]int64{},
		UserAgents: []string{}, Promises: []Promise{}, Breaches: []Breach{}, Unread: []string{},
	}}
}

// count adds a request, which came gap after the one before it, if there was one.
func (t *tally) count(h *Host, r *request, gap *time.Duration) {
	report := &t.report
	if report.Requests == 0 || r.Start.Before(report.First) {
		report.First = r.Start
	}
	if r.Start.After(report.Last) {
		report.Last = r.Start
	}
	report.Requests++
	h.Requests++
	report.Bytes += r.Bytes
	h.Bytes += r.Bytes
	report.Purposes[r.Purpose]++
	if r.Status == 0 {
		report.Unanswered++
	} else {
		report.Statuses[r.Status]++
	}
	report.UserAgents = including(report.UserAgents, r.UserAgent)
	h.Addresses = including(h.Addresses, r.Addr)
	t.minutes[r.Start.UTC().Truncate(time.Minute)]++
	if gap != nil {
		rounded := gap.Round(time.Millisecond)
		t.gaps[rounded]++
		t.gapCount++
		if h.LeastGap == nil || rounded.Seconds() < *h.LeastGap {
			h.LeastGap = new(rounded.Seconds())
		}
	}
	if t.query.Each != nil {
		addr, _ := r.Addr.MarshalText() // empty if there is none; it cannot fail
		line := Line{r.Start.UTC().Format("2006-01-02T15:04:05.000Z"), string(r.URL), string(addr), r.Purpose, r.Status, r.Bytes, r.Took.Round(time.Millisecond).Seconds()}
		judged := Request{Line: line, Breaches: r.breaches}
		if gap != nil {
			judged.Gap = new(gap.Seconds())
		}
		t.query.Each(judged)
	}
}

func including[T comparable](set []T, item T) []T {
	var zero T
	if item == zero || slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}

func (t *tally) finish(all promises) Report {
	report, seen := &t.report, int64(0)
	for _, gap := range slices.Sorted(maps.Keys(t.gaps)) {
		if seen == 0 {
			report.LeastGap = new(gap.Seconds())
		}
		seen += t.gaps[gap]
		if 2*seen >= t.gapCount {
			report.MedianGap = new(gap.Seconds())
			break
		}
	}
	for _, start := range slices.SortedFunc(maps.Keys(t.minutes), time.Time.Compare) {
		if t.minutes[start] > report.BusiestMinute.Requests {
			report.BusiestMinute = Minute{start, t.minutes[start]}
		}
	}
	slices.SortStableFunc(report.Breaches, func(a, b Breach) int { return a.Time.Compare(b.Time) })
	for _, p := range all {
		if p.command == nil {
			t.notePromise(p.since, p.Politeness)
		} else {
			t.noteCommand(p)
		}
	}
	return *report
}

func (t *tally) notePromise(since time.Time, c config.Politeness) {
	all := &t.report.Promises
	if !t.query.To.IsZero() && !since.Before(t.query.To) {
		return
	}
	p := Promise{since, c.HostDelay.Seconds(), c.IPDelay.Seconds(), c.LatencyFactor}
	if n := len(*all); n > 0 && (*all)[n-1] == (Promise{(*all)[n-1].Since, p.HostDelay, p.IPDelay, p.LatencyFactor}) {
		return
	}
	if !since.After(t.query.From) {
		*all = (*all)[:0]
	}
	*all = append(*all, p)
}

// noteCommand leaves out the targets that are other people's.
func (t *tally) noteCommand(p promise) {
	subject := t.query.Subject
	for _, target := range p.command.Targets {
		targets := compile(target)
		isNamed := func(h Host) bool {
			return names(targets, h.Host, netip.Addr{}) || slices.ContainsFunc(h.Addresses, func(addr netip.Addr) bool { return names(targets, h.Host, addr) })
		}
		if !subject.isEveryone() && (names(targets, subject.domain, subject.addr) || slices.ContainsFunc(t.report.Hosts, isNamed)) {
			t.report.Commands = append(t.report.Commands, Command{p.since, p.command.Action, target, p.command.Delay.Seconds()})
		}
	}
}
