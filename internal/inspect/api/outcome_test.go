package api_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestCommandsSayWhatTheyDid(t *testing.T) {
	const trap = "a.test repeated-segments"
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Add("a.test", ct.Site{"/": ct.Page("/x/x/x/x/")})
		c.Run()
		client := api.NewClient(c.Dir())
		for _, step := range []struct {
			command api.Command
			want    string
		}{
			{api.Command{Action: "allow", Targets: []string{`"` + trap + `"`}}, "the nearest is: " + trap},
			{api.Command{Action: "allow", Targets: []string{"a.test repeated-segment"}}, "the nearest is: " + trap},
			{api.Command{Action: "allow", Targets: []string{"b.test"}}, "the nearest is: a.test"},
			{api.Command{Action: "disallow", Targets: []string{trap}}, "has not been allowed"},
			{api.Command{Action: "allow", Targets: strings.Fields(trap)}, "has finished: run it again"},
			{api.Command{Action: "disallow", Targets: []string{trap}}, "cover " + trap + " again"},
			{api.Command{Action: "block", Targets: strings.Fields(trap)}, "Blocked " + trap + ","},
			{api.Command{Action: "unblock", Targets: []string{trap}}, "Unblocked " + trap},
			{api.Command{Action: "slow", Targets: []string{"a.test"}, Delay: "0s"}, "nothing changes"},
			{api.Command{Action: "slow", Targets: []string{"a.test"}, Delay: "1ms"}, "no longer than politeness.host_delay"},
			{api.Command{Action: "slow", Targets: []string{"a.test"}, Delay: "1d"}, "one request in 24h"},
			{api.Command{Action: "slow", Targets: []string{"A.test"}, Delay: "0s"}, "Lifted"},
		} {
			outcome, err := client.Control(t.Context(), step.command)
			if err != nil {
				outcome.Message = err.Error()
			}
			if !strings.Contains(outcome.Message, step.want) {
				t.Errorf("%v: got %q, want %q", step.command, outcome.Message, step.want)
			}
		}
		if status := c.Run(); status.Pages != 1 || status.Traps != 1 {
			t.Errorf("after the allow was undone: %d pages and %d traps", status.Pages, status.Traps)
		}
	})
}

func TestWhatAnUnblockQueuesAgainIsNoLongerDropped(t *testing.T) {
	onRig(t, "one of two blocks", func(t *testing.T, r *rig) {
		r.start(7 * time.Second)
		r.control(ledger.Pause, 0)
		kept := r.control(ledger.Block, 0, "b.test")
		r.control(ledger.Block, 0, "a.test")
		r.control(ledger.Unblock, 0, "a.test")
		r.control(ledger.Resume, 0)
		if status := <-r.ended; kept == 0 || status.Skipped["block"] != kept {
			t.Errorf("%d URLs are blocked, and the count is %v", kept, status.Skipped)
		}
	})
}

func TestWhyGivesTheFetchesOfARobotsFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Add("a.test", ct.Site{"/": ct.Page(), "/robots.txt": ct.InTurn(ct.Status(503), ct.Text("User-agent: *"))})
		c.Run()
		why := testkit.Must(api.NewClient(c.Dir()).Why(t.Context(), "a.test/robots.txt"))
		if why.Fate != api.Fetched || len(why.Visits) != 2 || why.Visits[1].Status != 200 {
			t.Errorf("%+v", why)
		}
	})
}
