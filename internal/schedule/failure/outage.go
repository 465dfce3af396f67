package failure

import (
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Stage is a part of our own side that a request depends on.
type Stage uint8

// The stages, each with what shows that it works.
const (
	Machine Stage = iota // ports, open files and the proxy: any answer
	Names                // the resolver: a name that resolves
	Route                // an answer on a new connection
	Clock                // a certificate that is in date, or a server that tells about the same time
	stages
)

// String names what has failed, for status.
func (s Stage) String() string { return [...]string{"machine", "resolver", "network", "clock"}[s] }

const (
	// With no success between, it takes so many failures for an outage: of servers that answered
	// a moment ago, of hosts never tried before, or of sites whose certificates are out of date.
	lostServers, lostStrangers, outOfDateSites = 2, 10, 3
	// surelyOurs is how many lost addresses, or sites that no longer resolve, leave little doubt.
	surelyOursAddrs, surelyOursSites = 3, 2
	// longestOutage is how long such an outage is waited out. Any other gets politeness.max_wait.
	longestOutage = 12 * time.Hour

	mostSuspects = 1000
	// clockTrust is how long a clock that was right is taken to stay so.
	clockTrust = time.Minute
)

// Attempt is a request or a lookup that got no answer, with what was known before it.
type Attempt struct {
	Stage      Stage
	Host       string
	Addr       netip.Addr
	Start, End time.Time
	Detail     string

	Spell       *Spell // of the URL or else its host, if either had failed before
	JustWorked  bool   // the host answered a moment ago
	LostControl bool   // names that resolved a moment ago were looked up too, and none resolved
	LostSites   int    // how many of those belong to other sites
}

// Outage tells our failures from theirs by the crawl's own traffic, and holds hosts back while ours last.
//
// Invariant: a host whose failure was ours is held until the outage ends or it is its turn to
// probe. So an outage costs one request every few seconds, and no host or URL is charged for it.
type Outage struct {
	maxWait time.Duration
	stages  [stages]stage
	queue
}

// stage is the evidence since the last success.
type stage struct {
	worked   time.Time // when the latest success began
	suspects map[string]suspect
	failed   time.Time // the latest failure that nothing explains

	down     time.Time // since when, if it is
	detail   string
	isSure   bool
	isWaived bool // it has been waited for in vain, so its failures are in doubt again
}

// suspect is a host whose failure may be ours.
type suspect struct {
	addr       netip.Addr
	justWorked bool
}

// NewOutage returns the judge of one run.
func NewOutage(maxWait time.Duration) *Outage { return &Outage{maxWait: maxWait} }

// Worked notes a success that began at start. If that ends an outage, it returns the hosts that were held.
func (o *Outage) Worked(which Stage, start time.Time) (released []string) {
	s := &o.stages[which]
	wasDown := !s.down.IsZero()
	if start.Before(s.worked) {
		start = s.worked
	}
	*s = stage{worked: start}
	if wasDown {
		return o.release()
	}
	return nil
}

// HasWorked reports whether a stage has had any success in this run.
func (o *Outage) HasWorked(which Stage) bool { return !o.stages[which].worked.IsZero() }

// Failed returns whom an attempt is to be blamed on. The caller must [Outage.Hold] a host whose failure was ours.
func (o *Outage) Failed(a Attempt) journal.Blame {
	s := &o.stages[a.Stage]
	if s.down.IsZero() && s.acquits(a) {
		return journal.OnThem
	}
	s.detail = a.Detail
	s.suspect(a)
	isOurs, isSure := s.weigh(a)
	if s.isWaived || s.down.IsZero() && !isOurs {
		return journal.InDoubt
	}
	if s.down.IsZero() {
		s.down = a.End
		o.nextProbe = a.End.Add(shortestProbeGap)
	}
	s.isSure = s.isSure || isSure
	return journal.OnUs
}

// acquits reports whether the stage worked for another host while this one failed, or between two of its failures.
func (s *stage) acquits(a Attempt) bool {
	switch {
	case a.Stage == Machine, a.LostControl, s.worked.IsZero():
		return false
	case a.Stage == Clock:
		return a.End.Round(0).Sub(s.worked.Round(0)).Abs() < clockTrust // by the wall clock, so a jump ends the trust
	}
	return !s.worked.Before(a.Start) || a.Spell != nil && s.worked.After(a.Spell.Last)
}

func (s *stage) suspect(a Attempt) {
	_, isSuspect := s.suspects[a.Host]
	switch {
	case isSuspect:
	case a.Spell != nil && !a.Spell.IsInDoubt(): // it was down while we were up, so it tells nothing
		return
	case s.suspects == nil:
		s.suspects = map[string]suspect{a.Host: {a.Addr, a.JustWorked}}
	case len(s.suspects) < mostSuspects:
		s.suspects[a.Host] = suspect{a.Addr, a.JustWorked}
	}
	s.failed = a.End
}

// weigh reports whether the evidence amounts to an outage, and whether it leaves little doubt.
func (s *stage) weigh(a Attempt) (isOurs, isSure bool) {
	if a.Stage == Machine {
		return true, true
	}
	if a.LostControl {
		return true, a.LostSites >= surelyOursSites
	}
	type server struct {
		site string
		addr netip.Addr
	}
	servers, addrs, sites := map[server]bool{}, map[netip.Addr]bool{}, map[string]bool{}
	for host, one := range s.suspects {
		site := parser.Site(host)
		sites[site] = true
		if one.justWorked {
			servers[server{site, one.addr}] = true
			addrs[one.addr] = true
		}
	}
	lostMany := !s.worked.IsZero() && len(s.suspects) >= lostStrangers // a crawl that starts offline cannot tell
	isOurs = len(servers) >= lostServers || lostMany || a.Stage == Clock && len(sites) >= outOfDateSites
	return isOurs, len(addrs) >= surelyOursAddrs
}

// WantsEvidence reports whether the next request should make a new connection. Those that are
// kept alive would go on working, and so hide that no new one can be made.
func (o *Outage) WantsEvidence() bool {
	s := &o.stages[Route]
	return !s.down.IsZero() || !s.isWaived && s.failed.Sub(s.worked) > time.Second
}

// Down returns the stage that is out, since when, and its last error.
func (o *Outage) Down() (which Stage, since time.Time, detail string) {
	for i := range o.stages {
		if s := &o.stages[i]; !s.down.IsZero() {
			return Stage(i), s.down, s.detail
		}
	}
	return 0, time.Time{}, ""
}

// IsSuspected reports whether a stage is out, or fails and has not had one success. A crawl cannot
// tell whose fault the latter is, but a cluster can, by giving the hosts to another worker.
func (o *Outage) IsSuspected() (which Stage, detail string, ok bool) {
	for i := range o.stages {
		if s := &o.stages[i]; !s.down.IsZero() || s.isWaived || s.worked.IsZero() && len(s.suspects) > 0 {
			return Stage(i), s.detail, true
		}
	}
	return 0, "", false
}

// Forget drops the evidence of failures, and returns the hosts that were held.
func (o *Outage) Forget() (released []string) {
	for i := range o.stages {
		o.stages[i] = stage{worked: o.stages[i].worked}
	}
	return o.release()
}

// Allows reports whether a host may take its turn: for a request if it is resolved, and else for a lookup.
func (o *Outage) Allows(host string, isResolved bool) bool {
	isDown := func(which Stage) bool { return !o.stages[which].down.IsZero() }
	switch {
	case o.probing[host]:
		return true
	case isResolved:
		return !isDown(Machine) && !isDown(Route) && !isDown(Clock)
	}
	return !isDown(Machine) && !isDown(Names)
}

// Tick returns the hosts that may go on: one, when a probe is due, or all, when an outage has been
// waited for long enough. They then fail in doubt, and so the run comes to an end.
func (o *Outage) Tick(now time.Time) (released []string) {
	which, since, _ := o.Down()
	if since.IsZero() {
		return nil
	}
	s := &o.stages[which]
	patience := o.maxWait
	if s.isSure {
		patience = max(patience, longestOutage)
	}
	if which != Machine && now.Sub(since) > patience {
		s.down = time.Time{}
		s.isWaived = true
		return o.release()
	}
	return o.nextToProbe(now, now.Sub(since))
}
