package polite_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
)

func TestHealth(t *testing.T) {
	visits := map[string]journal.Visit{
		"200": {Status: 200}, "403": {Status: 403}, "404": {Status: 404}, "429": {Status: 429}, "503": {Status: 503},
		"ours":    {Cause: "timeout", Blame: journal.OnUs},
		"refused": {Cause: failure.Forbidden, IsProbe: true},
	}
	const usual, never = 2 * time.Second, 0
	for _, test := range []struct {
		answers      string
		wait, newRun time.Duration
		probe        int64
		isBan        bool
	}{
		{"200 503", 2 * usual, 2 * usual, never, false},
		{"200 ours ours ours ours ours ours ours ours", usual, usual, never, false},
		{"200 503 503 503 503 503 503 503", 30 * time.Second, 30 * time.Second, 1, false},
		{"200 503 503 503 503 503 503 503 503", 15 * time.Minute, usual, never, false},
		{"200 429 429 429 429 429 429 429 429", time.Hour, time.Hour, never, false},
		{"200 403 403 404 403 403 403", usual, usual, never, false},
		{"403 403 403 403 403 403", usual, usual, never, false},
		{"200 200 403 403 403 403 403", usual, usual, 2, false},
		{"200 403 403 403 403 403 refused", 30 * time.Second, 30 * time.Second, never, true},
	} {
		var traffic polite.Traffic
		hosts := polite.NewHosts(storetest.Open(t), &config.Politeness{HostDelay: config.Duration{Duration: usual}}, &traffic)
		now, isBan := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), false
		for i, answer := range strings.Fields(test.answers) {
			v := visits[answer]
			now = now.Add(time.Second)
			v.URL, v.Start, v.Stored.File = "http://a.example/", now, "a.warc.gz"
			isBan = hosts.NoteContact(&v, int64(i+1), 0)
		}
		wait := hosts.Wait("a.example", 0, time.Time{}).Length
		traffic.Moment.RunBegan = now.Add(time.Second)
		newRun, probe := hosts.Wait("a.example", 0, time.Time{}).Length, hosts.Get("a.example").Probe(false)
		if wait != test.wait || newRun != test.newRun || probe != test.probe || isBan != test.isBan {
			t.Errorf("waits %s, and %s in a new run; probes %d; a ban: %t; want %+v", wait, newRun, probe, isBan, test)
		}
	}
}
