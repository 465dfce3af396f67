package failure_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	. "github.com/sidecrawl/sidecrawl/internal/schedule/failure" //nolint:revive // the tables read better without the prefix
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func TestClassify(t *testing.T) {
	for _, test := range []struct {
		visit journal.Visit
		want  Class
	}{
		{journal.Visit{Status: 200}, Class{}},
		{journal.Visit{Status: 200, Truncated: "length"}, Class{}},
		{journal.Visit{Status: 200, Truncated: "disconnect", IsWhole: true}, Class{}},
		{journal.Visit{Status: 200, Truncated: "disconnect"}, Class{TheirsForNow, "truncated"}},
		{journal.Visit{Status: 200, Truncated: "disconnect", IsWhole: true, Purpose: journal.Robots}, Class{TheirsForNow, "truncated"}},
		{journal.Visit{Status: 404}, Class{TheirsForGood, "404"}},
		{journal.Visit{Status: 404, Purpose: journal.Robots}, Class{}},
		{journal.Visit{Status: 501}, Class{TheirsForGood, "501"}},
		{journal.Visit{Status: 501, Purpose: journal.Robots}, Class{TheirsForNow, "501"}},
		{journal.Visit{Status: 503}, Class{TheirsForNow, "503"}},
		{journal.Visit{Cause: "challenge"}, Class{TheirsForNow, "challenge"}},
		{journal.Visit{Cause: "timeout"}, Class{TheirsForNow, "timeout"}},
		{journal.Visit{Cause: "timeout", Blame: journal.OnUs}, Class{Ours, "timeout"}},
		{journal.Visit{Cause: "exhausted"}, Class{Ours, "exhausted"}},
		{journal.Visit{Cause: "no-such-host"}, Class{TheirsForGood, "no-such-host"}},
		{journal.Visit{Cause: "no-such-host", Blame: journal.InDoubt}, Class{TheirsForNow, "no-such-host"}},
		{journal.Visit{Rule: "robots"}, Class{TheirsForGood, "robots"}},
		{journal.Visit{Rule: "block"}, Class{}},
	} {
		if got := Classify(&test.visit); got != test.want {
			t.Errorf("%+v is %+v, want %+v", test.visit, got, test.want)
		}
	}
}

func start() time.Time { return time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC) }

func TestGivingUpTakesRunsDaysAndProof(t *testing.T) {
	const day = 24 * time.Hour
	for _, test := range []struct {
		name       string
		runs, each int
		apart      time.Duration
		blame      journal.Blame
		want       bool
	}{
		{"three runs over six days", 3, 1, 3 * day, journal.OnThem, true},
		{"many runs in one day", 20, 1, time.Hour, journal.OnThem, false},
		{"two long runs", 2, 10, 3 * day, journal.OnThem, false},
		{"never known to be online", 9, 1, 3 * day, journal.InDoubt, false},
	} {
		var spell *Spell
		now := start()
		for range test.runs {
			moment := Moment{RunBegan: now}
			for range test.each {
				now = now.Add(test.apart)
				spell = spell.With(&journal.Visit{Cause: "refused", Blame: test.blame, Start: now}, moment)
			}
		}
		if spell.IsHopeless() != test.want {
			t.Errorf("%s: %+v is hopeless: %t", test.name, spell, spell.IsHopeless())
		}
	}
}

func TestBlame(t *testing.T) {
	at := func(second int) time.Time { return start().Add(time.Duration(second) * time.Second) }
	lost := func(stage Stage, host int, justWorked bool) Attempt {
		addr := netip.AddrFrom4([4]byte{192, 0, 2, byte(host)})
		return Attempt{Stage: stage, Host: fmt.Sprintf("h%d.example", host), Addr: addr, Start: at(100), End: at(101), JustWorked: justWorked}
	}
	strangers := func(stage Stage, n int) (all []Attempt) {
		for i := range n {
			all = append(all, lost(stage, i, false))
		}
		return all
	}
	again := lost(Route, 1, false)
	again.Spell = &Spell{Last: at(10)}
	for _, test := range []struct {
		name     string
		worked   time.Time
		attempts []Attempt
		want     journal.Blame
	}{
		{"another answered meanwhile", at(100), strangers(Route, 1), journal.OnThem},
		{"another answered between its failures", at(50), []Attempt{again}, journal.OnThem},
		{"one host that worked", at(50), []Attempt{lost(Route, 1, true), lost(Route, 1, true)}, journal.InDoubt},
		{"two hosts that worked", at(50), []Attempt{lost(Route, 1, true), lost(Route, 2, true)}, journal.OnUs},
		{"a few new hosts", at(50), strangers(Route, 5), journal.InDoubt},
		{"many new hosts", at(50), strangers(Route, 10), journal.OnUs},
		{"offline from the start", time.Time{}, strangers(Route, 100), journal.InDoubt},
		{"a name that resolved is lost too", at(100), []Attempt{{Stage: Names, Start: at(100), End: at(101), LostControl: true}}, journal.OnUs},
		{"no ports", at(100), strangers(Machine, 1), journal.OnUs},
		{"certificates have expired, and our clock is right", at(90), strangers(Clock, 5), journal.OnThem},
		{"no certificate is in date", time.Time{}, strangers(Clock, 3), journal.OnUs},
	} {
		o := NewOutage(5 * time.Minute)
		o.Worked(test.attempts[0].Stage, test.worked)
		var got journal.Blame
		for _, a := range test.attempts {
			got = o.Failed(a)
		}
		if got != test.want {
			t.Errorf("%s: blame %d, want %d", test.name, got, test.want)
		}
	}
}

func TestAnOutageProbesGentlyAndIsNotWaitedForForever(t *testing.T) {
	o, now := NewOutage(5*time.Minute), start()
	o.Worked(Route, now.Add(-time.Minute))
	fail := func(host string) {
		if o.Failed(Attempt{Stage: Route, Host: host, Start: now, End: now, JustWorked: true}) == journal.OnUs {
			o.Hold(host, true)
		}
	}
	fail("a.example")
	fail("b.example")
	probes := 0
	for ; o.Held() > 0; now = now.Add(time.Second) {
		if o.Allows("c.example", true) || !o.Allows("c.example", false) {
			t.Fatal("an outage of the route must hold requests, and not lookups")
		}
		for _, host := range o.Tick(now) {
			probes++
			if !o.Allows(host, true) {
				t.Fatal("the probe is held")
			}
			fail(host)
		}
	}
	if waited := now.Sub(start()); probes < 10 || probes > 50 || waited.Round(time.Minute) != 5*time.Minute {
		t.Errorf("%d probes in %s", probes, waited)
	}
}
