package config

import (
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Validate tidies the values' case and spacing, fills in those that depend on
// others, and reports everything that would keep a crawl from starting as one [*Error].
func (c *Config) Validate() error {
	var p problems
	p.require(c.Output != "", "output", "must name a folder")
	p.require(!strings.Contains(c.Output, "://"), "output",
		"must be a folder on this machine, not a URL; to copy each sealed WARC file to S3 or the like, use crawl --on-warc COMMAND")
	c.Identity.validate(&p)
	c.Seeds.validate(&p)
	c.Scope.validate(&p)
	c.Network.validate(&p)
	c.Refresh.validate(&p)
	if c.Cluster != nil {
		c.Cluster.validate(&p)
	}

	isFocused := len(c.Focus.Keywords)+len(c.Focus.Examples) > 0
	if c.Discovery.Order == "" {
		c.Discovery.Order = "breadth-first"
		if isFocused {
			c.Discovery.Order = "best-first"
		}
	}
	p.oneOf("discovery.order", &c.Discovery.Order, "breadth-first", "depth-first", "random", "in-degree", "pagerank", "best-first")
	p.require(isFocused || c.Discovery.Order != "best-first", "discovery.order", `"best-first" needs focus.keywords or focus.examples`)
	p.require(c.Politeness.LatencyFactor >= 0 && c.Politeness.LatencyFactor <= 1000, "politeness.latency_factor", "must be from 0 to 1000")
	p.require(c.Traps.SiteBudget >= 0, "traps.site_budget", "must not be negative")
	p.require(c.Archive.FileSize > 0, "archive.file_size", "must be above 0")
	return p.err()
}

// Validate is [Config.Validate] for the seeds alone.
func (s *Seeds) Validate() error {
	var p problems
	s.validate(&p)
	return p.err()
}

func (i *Identity) validate(p *problems) {
	i.Agent, i.Contact = strings.TrimSpace(i.Agent), strings.TrimSpace(i.Contact)
	const oneWord = `must be one word of letters, digits, "-" and "_", as in robots.txt`
	token := regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	p.require(token.MatchString(i.Agent), "identity.agent", oneWord)
	for n, other := range i.AlsoObey {
		i.AlsoObey[n] = strings.TrimSpace(other)
		p.require(token.MatchString(i.AlsoObey[n]), "identity.also_obey", fmt.Sprintf("%q %s", other, oneWord))
	}
	if i.Contact == "" {
		p.add("identity.contact", "is required: give a URL or an e-mail address at which site owners can reach you")
		return
	}
	if u, err := parser.ParseURL(i.Contact); err == nil {
		if strings.ContainsFunc(i.Contact, func(c rune) bool { return c <= ' ' || c > '~' }) {
			i.Contact = string(u)
		}
		return
	}
	address, err := mail.ParseAddress(strings.TrimPrefix(i.Contact, "mailto:"))
	if err != nil {
		p.add("identity.contact", fmt.Sprintf("%q is neither an http(s) URL nor an e-mail address", i.Contact))
		return
	}
	i.Contact = address.Address
}

func (s *Seeds) validate(p *problems) {
	p.require(len(s.URLs) > 0 || s.File != "" || s.CommonCrawl != nil, "seeds", "are missing: set seeds.urls or seeds.file, or add a [seeds.commoncrawl] table")
	cc := s.CommonCrawl
	if cc == nil {
		return
	}
	p.require(cc.Release != "", "seeds.commoncrawl.release", `must be "latest", a release id, a URL or a path`)
	p.require(cc.Top > 0, "seeds.commoncrawl.top", "must be at least 1")
	p.require(cc.Skip >= 0 && cc.Top+cc.Skip >= cc.Top, "seeds.commoncrawl.skip", "must be 0 or a number of hosts")
	p.require(cc.MaxPerDomain >= 0, "seeds.commoncrawl.max_per_domain", "must not be negative")
	p.oneOf("seeds.commoncrawl.level", &cc.Level, "host", "domain")
	p.oneOf("seeds.commoncrawl.by", &cc.By, "harmonic", "pagerank")
}

func (s *Scope) validate(p *problems) {
	p.require(s.MaxHops >= 0, "scope.max_hops", "must not be negative")
	p.require(s.MaxPages >= 0, "scope.max_pages", "must not be negative")
	p.require(s.MaxPagesPerHost >= 0, "scope.max_pages_per_host", "must not be negative")
	p.require(s.MaxBytes >= 0, "scope.max_bytes", "must not be negative")
	p.oneOf("scope.within", &s.Within, "anywhere", "seed-domains", "seed-hosts")
	p.require(s.OutsideHops >= 0 && s.OutsideHops <= 7, "scope.outside_hops", "must be from 0 to 7")
	p.require(s.OutsideHops == 0 || s.Within != "anywhere", "scope.outside_hops", `needs scope.within = "seed-domains" or "seed-hosts", from which it counts`)
	p.patterns("scope.include", s.Include)
	p.patterns("scope.exclude", s.Exclude)
	if _, err := parser.NewEquivalence(s.SameURL...); err != nil {
		p.add("scope.same_url", err.Error())
	}
}

func (r *Refresh) validate(p *problems) {
	p.oneOf("refresh.order", &r.Order, "longevity", "random", "age", "pagerank", "feedback")
	p.require(r.Order != "feedback" || r.Feedback != "", "refresh.order", `"feedback" needs refresh.feedback, a file of URLs and weights`)
	p.require(r.Share > 0 && r.Share <= 1, "refresh.share", "must be above 0 and at most 1")
	p.require(r.MinInterval.Duration > 0, "refresh.min_interval", "must be above 0")
	p.require(r.MaxInterval.Duration >= r.MinInterval.Duration, "refresh.max_interval", "must be at least refresh.min_interval")
}

func (n *Network) validate(p *problems) {
	p.require(n.Connections > 0, "network.connections", "must be at least 1")
	p.require(n.Timeout.Duration > 0, "network.timeout", "must be above 0")
	p.require(n.Retries >= 0 && n.Retries <= 10, "network.retries", "must be from 0 to 10")
	p.require(n.MaxBody > 0 && n.MaxBody <= 1<<30, "network.max_body", "must be above 0 and at most 1GiB")
	n.validateHeaders(p)
	for i, server := range n.DNSServers {
		server = strings.TrimSpace(server)
		if _, err := netip.ParseAddr(server); err == nil {
			server = net.JoinHostPort(server, "53")
		}
		_, err := netip.ParseAddrPort(server)
		p.require(err == nil, "network.dns_servers", fmt.Sprintf("%q is not an IP address, with or without a port", server))
		n.DNSServers[i] = server
	}
	if _, err := n.ProxyURL(); err != nil {
		p.add("network.proxy", err.Error())
	}
}

type problems []error

func (p *problems) add(key, problem string) { *p = append(*p, fmt.Errorf("%s %s", key, problem)) }

func (p *problems) require(ok bool, key, problem string) {
	if !ok {
		p.add(key, problem)
	}
}

func (p *problems) oneOf(key string, value *string, choices ...string) {
	*value = strings.ToLower(strings.TrimSpace(*value))
	p.require(slices.Contains(choices, *value), key, fmt.Sprintf("%q is not one of %s", *value, strings.Join(choices, ", ")))
}

func (p *problems) patterns(key string, patterns []string) {
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			p.add(key, fmt.Sprintf(`%q is not a regular expression (write ".*" for any text): %v`, pattern, err))
		}
		p.require(!strings.ContainsFunc(pattern, func(c rune) bool { return c == ' ' || c > '~' }), key,
			fmt.Sprintf("%q can match no URL: write a space as %%20, é as %%C3%%A9, and a host in punycode", pattern))
		p.require(pattern != "", key, "holds an empty pattern, which would match every URL")
	}
}

func (p *problems) err() error {
	if len(*p) == 0 {
		return nil
	}
	return &Error{errors.Join(*p...)}
}
