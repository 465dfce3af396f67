package config

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// LeastClusterBytes is the least room in NATS that a crawl can be given.
const LeastClusterBytes = 10e6

// Cluster makes the processes that share it one crawl, through NATS JetStream.
type Cluster struct {
	NATS    string              `toml:"nats"`
	Name    string              `toml:"name"`
	Lease   Duration            `toml:"lease"`
	Shards  int                 `toml:"shards"`
	Region  string              `toml:"region"`
	Regions map[string][]string `toml:"regions,omitempty"`

	Domain   string `toml:"domain,omitempty"`
	Replicas int    `toml:"replicas,omitempty"`
	MaxBytes Size   `toml:"max_bytes,omitempty"`

	Credentials string `toml:"credentials"`
	CAFile      string `toml:"ca_file"`
	CertFile    string `toml:"cert_file"`
	KeyFile     string `toml:"key_file"`
}

// DefaultCluster returns the defaults of the [cluster] table. It lacks a server and a name.
func DefaultCluster() *Cluster {
	return &Cluster{Lease: Duration{30 * time.Second}, Shards: 64}
}

func (c *Cluster) validate(p *problems) {
	c.Name, c.Region = strings.TrimSpace(c.Name), strings.ToLower(strings.TrimSpace(c.Region))
	c.Domain = strings.TrimSpace(c.Domain)
	// The value is not repeated in the message: it may hold a password.
	p.require(!slices.ContainsFunc(strings.Split(c.NATS, ","), isNotNATS), "cluster.nats", "must be one or more URLs that start with nats:// or tls://, with commas between")
	p.require(regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`).MatchString(c.Name), "cluster.name", `must be one word of up to 64 letters, digits, "-" and "_"`)
	p.require(c.Lease.Duration >= time.Second, "cluster.lease", "must be at least 1s")
	p.require(c.Shards >= 1 && c.Shards <= 4096, "cluster.shards", "must be from 1 to 4096")
	p.require(regexp.MustCompile(`^[^\s.*>]*$`).MatchString(c.Domain), "cluster.domain", "must be the name of a JetStream domain, which has no dots or spaces")
	p.require(c.Replicas >= 0 && c.Replicas <= 5, "cluster.replicas", "must be from 1 to 5, or 0 to let NATS decide")
	p.require(c.MaxBytes == 0 || c.MaxBytes >= LeastClusterBytes, "cluster.max_bytes", "must be at least 10MB, or 0 for no limit")
	p.require((c.CertFile == "") == (c.KeyFile == ""), "cluster.cert_file", "and cluster.key_file go together")

	typed, owners := c.Regions, map[string]string{}
	c.Regions = nil
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		region := strings.ToLower(strings.TrimSpace(name))
		p.require(region != "" && len(typed[name]) > 0, "cluster.regions", "must give each region a name and at least one suffix")
		for _, suffix := range typed[name] {
			u, err := parser.ParseURL("http://" + strings.TrimLeft(strings.TrimSpace(suffix), "*."))
			if err != nil || u.Target() != "/" {
				p.add("cluster.regions", fmt.Sprintf(`%q is not a domain suffix, such as "de" or "ac.uk"`, suffix))
				continue
			}
			other, isTaken := owners[u.Host()]
			p.require(!isTaken || other == region, "cluster.regions", fmt.Sprintf("has %q in both %s and %s", u.Host(), other, region))
			owners[u.Host()] = region
		}
	}
	for _, suffix := range slices.Sorted(maps.Keys(owners)) {
		if c.Regions == nil {
			c.Regions = map[string][]string{}
		}
		c.Regions[owners[suffix]] = append(c.Regions[owners[suffix]], suffix)
	}
}

func isNotNATS(server string) bool {
	u, err := url.Parse(strings.TrimSpace(server))
	return err != nil || u.Host == "" || u.Scheme != "nats" && u.Scheme != "tls"
}
