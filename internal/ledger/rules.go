package ledger

import (
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// rules is the config in force, compiled.
type rules struct {
	config.Config
	same   parser.Equivalence
	shards *shard.Map   // nil outside a cluster
	scope  *scope.Scope // nil until first needed: it may have a million seeds to read
	slowed []slowdown
	topic  *focus.Topic // nil until first needed, and whenever the glossary has changed

	allowed      scope.Targets
	allowedTraps map[string]bool // by name
}

// EncodeConfig returns a config as a [journal.Start] holds it: without what has its
// own entries, what depends on where the folder lies, and passwords.
func EncodeConfig(c config.Config) (string, error) {
	c.Output = ""
	c.Seeds = config.Seeds{}
	c.Scope.Blocklist = ""
	c.Refresh.Feedback = ""
	c.Focus.Examples = slices.Clone(c.Focus.Examples)
	for i, example := range c.Focus.Examples {
		if !strings.Contains(example, "://") {
			c.Focus.Examples[i] = filepath.Base(example)
		}
	}
	if c.Network.CAFile != "" {
		c.Network.CAFile = filepath.Base(c.Network.CAFile)
	}
	if proxy, err := url.Parse(c.Network.Proxy); err == nil {
		proxy.User = nil
		c.Network.Proxy = proxy.String()
	}
	if k := c.Cluster; k != nil {
		c.Cluster = &config.Cluster{Name: k.Name, Lease: k.Lease, Shards: k.Shards, Region: k.Region, Regions: k.Regions}
	}
	text, err := toml.Marshal(c)
	return string(text), err
}

// DecodeConfig returns the config of a start. Keys newer than the start have their defaults.
func DecodeConfig(start *journal.Start) (config.Config, error) {
	c := config.Default()
	err := toml.Unmarshal([]byte(start.Config), &c)
	return c, err
}

// Config returns the config in force.
func (l *Ledger) Config() *config.Config { return &l.rules.Config }

func (l *Ledger) loadRules() {
	c, err := DecodeConfig(&l.totals.Start)
	l.db.Fail(err)
	l.rules = (&rules{Config: c})
	if c.Cluster != nil {
		l.rules.shards = shard.NewMap(c.Cluster)
	}
	l.rules.same, err = parser.NewEquivalence(c.Scope.SameURL...)
	l.db.Fail(err)
	l.rules.slowed, err = l.totals.Steering.slowdowns()
	l.db.Fail(err)
	l.robots.Purge()
	l.rules.allowedTraps = map[string]bool{}
	l.allow(slices.Concat(c.Traps.Allow, l.totals.Steering.Allowed))
}

// ParseAllowed returns the one spelling of a target, or of a trap's name.
func ParseAllowed(typed string) (string, error) {
	if words := strings.Fields(typed); len(words) == 2 {
		return TrapName(strings.ToLower(words[0]), words[1]), nil
	}
	return scope.ParseTarget(typed)
}

func (l *Ledger) allow(targets []string) {
	for _, typed := range targets {
		target, err := ParseAllowed(typed)
		l.db.Fail(err)
		if strings.Contains(target, " ") {
			l.rules.allowedTraps[target] = true
		} else {
			l.db.Fail(l.rules.allowed.Add(target))
		}
	}
}

func (l *Ledger) scope() *scope.Scope {
	if l.rules.scope == nil {
		c := l.rules.Scope
		c.Block = append(slices.Clone(c.Block), l.totals.Steering.Blocked...)
		s, err := scope.New(c)
		if err != nil {
			l.db.Fail(err)
			s, _ = scope.New(config.Scope{}) // nothing to compile, so nothing to fail
		}
		l.rules.scope = s
		if s.NeedsSeeds() {
			for seed := range l.Seeds() {
				s.AddSeed(seed.URL)
			}
		}
	}
	return l.rules.scope
}

// Key returns the hash under which a URL and its equivalents are known.
func (l *Ledger) Key(u parser.URL) uint64 {
	return xxh3.HashString(l.rules.same.Key(trap.WithoutSession(u)))
}

// admitsAlike reports whether two configs let in and reach the same URLs.
func admitsAlike(a, b config.Config) bool {
	for _, c := range []*config.Config{&a, &b} {
		c.Scope.MaxPages = 0
		c.Scope.MaxPagesPerHost = 0
		c.Scope.MaxBytes = 0
		c.Scope.MaxDuration = config.Duration{}
		c.Politeness = config.Politeness{}
		c.Refresh = config.Refresh{}
		c.Archive = config.Archive{}
		c.Identity.Contact = ""
		c.Network.Connections = 0
		c.Cluster = nil
	}
	return reflect.DeepEqual(a, b)
}
