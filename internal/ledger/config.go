package ledger

import (
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// EncodeConfig returns a config as a [journal.Start] holds it: without what has its
// own entries, what depends on where the folder lies, passwords and other secrets.
func EncodeConfig(c config.Config) (string, error) {
	c.Known.Sources = storedSources(c.Known.Sources, c.Output)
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
	c.Network = c.Network.WithoutSecrets()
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

// ordersAlike reports whether two configs put URLs in the same bands.
func ordersAlike(a, b *config.Discovery) bool {
	return a.Order == b.Order && a.RandomSeed == b.RandomSeed
}
