package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Command is an operator's command, as it is typed.
type Command struct {
	Action  string   `json:"action"`
	Targets []string `json:"targets,omitempty"`
	Delay   string   `json:"delay,omitempty"` // for slow, such as "10s"
}

// Control carries out a command. It is on disk, and in force, when Control returns.
func (c *Client) Control(ctx context.Context, command Command) (Outcome, error) {
	control := journal.Control{Action: strings.ToLower(command.Action), Targets: command.Targets}
	if control.Action == ledger.Slow {
		var delay config.Duration
		if delay.UnmarshalText([]byte(command.Delay)) != nil {
			return Outcome{}, BadRequest("slow needs a target and then a delay with its unit, such as 10s or 1d; 0s lifts one")
		}
		control.Delay = delay.Duration
	} else if command.Delay != "" {
		return Outcome{}, BadRequest("only slow takes a delay")
	}
	met, err := ask(ctx, c, settingQuestion{control.Targets})
	if err != nil {
		return Outcome{}, err
	}
	control.Targets = met.Targets
	outcome, err := reach[Outcome](ctx, c, controlPath, control, func([]byte) ([]byte, error) {
		urls, err := c.controlAtRest(control)
		if err != nil {
			return nil, err
		}
		return json.Marshal(Outcome{Action: control.Action, URLs: urls})
	})
	outcome.Message = outcome.describe(control, met)
	return outcome, err
}

// ParseTarget checks one target of an action, and returns it as it is understood.
func ParseTarget(action, typed string) (string, error) {
	switch strings.ToLower(action) {
	case ledger.Add: // a bare host must stay bare, to be tried in each form
		_, err := seeds.Parse(typed)
		return typed, err
	case ledger.Allow, ledger.Disallow:
		return trap.ParseAllowed(typed)
	case ledger.Retry:
		return ledger.ParseRetry(typed)
	case ledger.Requeue:
		return typed, nil
	}
	return scope.ParseTarget(typed)
}

func (c *Client) controlAtRest(control journal.Control) (urls int64, err error) {
	unlock, err := c.dir.Lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	if control.Action == ledger.Stop {
		return 0, &Error{http.StatusConflict, fmt.Sprintf("no crawl is running in %s", c.dir)}
	}
	l, err := ledger.Open(c.dir, sharded.New)
	if err != nil {
		return 0, err
	}
	if urls, err = l.Control(control, time.Now()); err == nil {
		err = l.Log.Checkpoint()()
	}
	return urls, errors.Join(err, l.Close())
}

// The most that [Steering] lists of the commands, and of the targets of each.
const loggedCommands, loggedTargets = 100, 20

// Steering is what commands have left in force, and the latest of them.
type Steering struct {
	Paused  bool              `json:"paused"`
	Blocked []string          `json:"blocked,omitempty"`
	Allowed []string          `json:"allowed,omitempty"`
	Slowed  map[string]string `json:"slowed,omitempty"` // the delay, by target
	Log     []LoggedCommand   `json:"log,omitempty"`    // oldest first
}

// LoggedCommand is a command that was carried out.
type LoggedCommand struct {
	Time time.Time `json:"time"`
	Command
	MoreTargets int `json:"more_targets,omitempty"`
}

func (c LoggedCommand) String() string {
	words := slices.Concat([]string{c.Action}, c.Targets)
	if c.MoreTargets > 0 {
		words = append(words, fmt.Sprintf("and %d more", c.MoreTargets))
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + c.Delay)
}

// Steering returns the operator's commands.
func (c *Client) Steering(ctx context.Context) (Steering, error) {
	return ask(ctx, c, steeringQuestion{})
}

type steeringQuestion struct{}

func (steeringQuestion) path() string { return "/steering" }

func (steeringQuestion) answer(l *ledger.View, _ *Live, _ time.Time) Steering { return SteeringOf(l) }

// SteeringOf is [Client.Steering] for an open ledger.
func SteeringOf(l *ledger.View) Steering {
	from := &l.Totals().Steering
	s := Steering{Paused: from.Paused, Blocked: slices.Clone(from.Blocked), Allowed: slices.Clone(from.Allowed), Slowed: map[string]string{}}
	for target, delay := range from.Slowed {
		s.Slowed[target] = delay.String()
	}
	for _, offset := range from.Log[max(0, len(from.Log)-loggedCommands):] {
		if e := l.Entry(offset); e.Control != nil {
			shown := min(len(e.Control.Targets), loggedTargets)
			logged := LoggedCommand{e.Time, Command{Action: e.Control.Action, Targets: e.Control.Targets[:shown]}, len(e.Control.Targets) - shown}
			if logged.Action == ledger.Slow {
				logged.Delay = e.Control.Delay.String()
			}
			s.Log = append(s.Log, logged)
		}
	}
	return s
}
