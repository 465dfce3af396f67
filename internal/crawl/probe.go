package crawl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/estimate"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// mostProbed is how many seeds a probe takes.
const mostProbed = 20

// Probe measures the sites of a few listed seeds, by a crawl that follows no link and is
// thrown away. It asks each for robots.txt, the seed and a few sitemaps.
func (p *Prepared) Probe(ctx context.Context, options Options) (sites []estimate.Site, err error) {
	if len(p.Listed) > mostProbed || p.Config.Seeds.CommonCrawl != nil {
		return nil, &config.Error{Err: fmt.Errorf("a probe is for up to %d listed seeds; among more, or ranked ones, some site is large, as check assumes without it", mostProbed)}
	}
	dir, err := os.MkdirTemp("", "sidecrawl-probe")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	if _, err := Run(ctx, probeConfig(p.Config, dir), options); err != nil || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	l, err := OpenLedger(folder.Dir(dir))
	if err != nil {
		return nil, err
	}
	for seed := range api.SeedFates(l.View) {
		if seed.End == "" {
			seed.End = seed.URL
		}
		sites = append(sites, measure(l.View, seed.End))
	}
	return sites, l.Close()
}

func probeConfig(c config.Config, dir string) config.Config {
	c.Output = dir
	c.Cluster = nil
	c.Discovery.Feeds = false
	c.Network.Retries = 0
	c.Scope.Include = []string{"^$"} // which keeps out every link, and no seed or sitemap
	c.Scope.Assets = false
	c.Scope.MaxHops = min(c.Scope.MaxHops, 1)
	c.Scope.MaxPages = 0
	c.Scope.MaxBytes = 0
	c.Scope.MaxPagesPerHost = 3 // for the seed and its redirects; it also bounds the sitemaps
	c.Scope.MaxDuration.Duration = 2 * time.Minute
	return c
}

func measure(l *ledger.View, seed parser.URL) estimate.Site {
	host := seed.Host()
	wait, _ := l.Wait(host)
	site := estimate.Site{Turn: wait.Usual + l.Host(host).LastTook}
	site.Listed, site.IsListedKnown = l.Listed(seed)
	page, _ := l.Page(seed)
	linked := map[parser.URL]bool{}
	for _, link := range l.Links(&page) {
		if link.Kind == parser.Anchor && link.URL.IsWeb() && link.URL.Host() == host {
			linked[link.URL] = true
		}
	}
	site.Links = len(linked)
	return site
}
