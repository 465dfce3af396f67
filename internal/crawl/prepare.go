package crawl

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Prepared is a valid config with every file that it names read.
type Prepared struct {
	Config config.Config
	Listed []journal.Seed // the seeds given by hand

	opening  journal.Start
	digests  sourceDigests
	network  fetcher.Options
	feedback []textfile.Weighted[journal.Seed]
}

// Prepare does everything that can find a config wrong, without touching the crawl
// folder or the network. Each complaint is a [*config.Error].
func Prepare(c config.Config) (p *Prepared, err error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	p = &Prepared{Config: c}
	if p.Listed, err = seeds.Listed(c.Seeds); err != nil {
		return nil, err
	}
	if err := errors.Join(p.readTargets(), p.readNetwork(), p.readHeaders(), p.readExamples(), p.readFeedback(), p.checkKnown()); err != nil {
		return nil, &config.Error{Err: err}
	}
	p.digests = digestSources(p.Listed, &p.Config)
	p.opening.UserAgent = p.network.UserAgent
	p.opening.Config, err = ledger.EncodeConfig(p.Config)
	return p, err
}

func (p *Prepared) readTargets() error {
	s := &p.Config.Scope
	if err := new(scope.Targets).Add(s.Block...); err != nil {
		return fmt.Errorf("scope.block: %w", err)
	}
	types, err := scope.ParseTypes(s.Types...)
	if err != nil {
		return fmt.Errorf("scope.types: %w", err)
	}
	s.Types = types
	for _, typed := range p.Config.Traps.Allow {
		if _, err := trap.ParseAllowed(typed); err != nil {
			return fmt.Errorf("traps.allow: %w", err)
		}
	}
	return scope.ReadBlocklist(s)
}

// readExamples counts the words of the examples that are files. Those that are URLs
// become seeds, and are counted when they arrive.
func (p *Prepared) readExamples() error {
	var extractor focus.Extractor
	for _, example := range p.Config.Focus.Examples {
		if strings.Contains(example, "://") {
			u, err := parser.ParseURL(example)
			if err != nil {
				return fmt.Errorf("focus.examples: %q: %w", example, err)
			}
			p.Listed = seeds.Distinct(slices.Insert(p.Listed, 0, journal.Seed{URL: u, IsExample: true}))
			continue
		}
		text, err := textfile.ReadPage(example)
		if err != nil {
			return fmt.Errorf("focus.examples: %w", err)
		}
		extractor.AddExample(focus.CountTerms(text))
	}
	p.opening.Examples = extractor.Examples
	return nil
}

func (p *Prepared) readFeedback() (err error) {
	if p.Config.Refresh.Feedback != "" {
		p.feedback, err = textfile.ReadWeights(p.Config.Refresh.Feedback, seeds.Parse)
	}
	return err
}

func (p *Prepared) readNetwork() (err error) {
	n, identity := p.Config.Network, p.Config.Identity
	contact := identity.Contact
	if !strings.Contains(contact, "://") {
		contact = "mailto:" + contact
	}
	p.network = fetcher.Options{
		UserAgent: fmt.Sprintf("%s/%s (+%s)", identity.Agent, version.Number, contact),
		Timeout:   n.Timeout.Duration, AllowPrivate: n.AllowPrivate, DNSServers: n.DNSServers,
	}
	var blocked scope.Targets
	_ = blocked.Add(p.Config.Scope.Block...) // readTargets reports a bad one
	p.network.IsBlocked = func(host string, addr netip.Addr) bool {
		_, ok := blocked.MatchHost(host, addr)
		return ok
	}
	p.network.Proxy, _ = n.ProxyURL() // validated
	p.network.RootCAs, err = n.RootCAs()
	return err
}
