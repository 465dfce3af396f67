package ledger

import (
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// linksAhead is how many links' labels are fetched from memory together.
const linksAhead = 32

// occasion is why a page's links are being offered.
type occasion uint8

const (
	firstAnswer occasion = iota
	repeat               // it was revisited, or turned out to be nearer the seeds
	newRules             // what failed may be tried again
)

// follow offers the links of the visit in the entry at source.
func (d *Discovery) follow(v *journal.Visit, source int64, why occasion) {
	d.spread(d.offerLinks(nil, v, source, why))
}

// spread offers again the stored links of pages that have come closer to the seeds, breadth
// first. This is what makes a hop the shortest distance, in whatever order pages come.
func (d *Discovery) spread(closer []parser.URL) {
	for ; len(closer) > 0; closer = closer[1:] {
		page, ok := d.pages.Get(closer[0])
		isStillToCome := d.totals.ReofferAt <= page.LinksEntry() && page.LinksEntry() < d.totals.ReofferEnd // in a step of its own
		if ok && !isStillToCome {
			closer = d.offerLinks(closer, d.visitAt(page.LinksEntry()), page.LinksEntry(), repeat)
		}
	}
}

// reread offers pages' links again, with the features that the topic now gives them.
func (d *Discovery) reread(urls []parser.URL) {
	for _, u := range urls {
		if page, _ := d.pages.Get(u); page.Answered != 0 {
			d.follow(d.learner.Reread(*d.visitAt(page.Answered)), page.Answered, repeat)
		}
	}
}

// offerLinks offers a visit's links from its present hop, and appends to closer the
// visited pages whose hop fell.
func (d *Discovery) offerLinks(closer []parser.URL, v *journal.Visit, source int64, why occasion) []parser.URL {
	label, links := d.labelOf(v.URL), d.linksOf(v)
	announced := len(links) - len(v.Links)
	host := v.URL.Host()
	site := d.sites.Of(host)
	own := order.ScoreOf(label)
	doubt := suspicionOf(v, label)
	rank := d.queue.order.Share(v, own)

	for i := range links {
		if i%linksAhead == 0 {
			d.prefetch(links[i:min(i+linksAhead, len(links))])
		}
		o, refusal := d.rules.step(v, label.Hop, &links[i])
		if refusal.Rule != "" {
			continue
		}
		o.source = source
		o.IsRetry = why == newRules
		o.IsNew = why == firstAnswer && o.Hop != AssetHop
		o.IsListed = links[i].Kind == parser.Listed
		o.Rank = rank
		o.Features = d.learner.FeaturesOf(v, i-announced)
		if to := o.URL.Host(); to == host || d.sites.Of(to) == site {
			o.IsSuspect = doubt.covers(i - announced)
			o.IsOnBarren = doubt.isBarren && o.IsSuspect
		} else {
			o.IsOnBarren = false
			if o.IsNew {
				o.Referrer = xxh3.HashString(site)
			}
			if d.route(&o, v.URL) {
				continue
			}
		}
		closer = d.offer(closer, &o)
	}
	return closer
}

// linksOf returns a visit's links. Those of a home page start with the sitemaps that robots.txt announces.
func (p *parts) linksOf(v *journal.Visit) journal.Links {
	if v.URL.Target() != "/" {
		return v.Links
	}
	return append(p.robots.Sitemaps(v.URL.Origin()), v.Links...)
}

func (d *Discovery) prefetch(links []parser.Link) {
	var keys [linksAhead]uint64
	for i := range links {
		keys[i] = xxh3.HashString(string(links[i].URL)) // which is the key of nearly every URL
	}
	d.queue.Prefetch(keys[:len(links)])
}

// followedFrom yields the pages that the links of a document at hop lead to, with their labels.
func (d *Discovery) followedFrom(v *journal.Visit, hop uint8) iter.Seq2[frontier.Item, frontier.Label] {
	return func(yield func(frontier.Item, frontier.Label) bool) {
		for i := range v.Links {
			o, refusal := d.rules.step(v, hop, &v.Links[i])
			if refusal.Rule != "" || o.Hop == AssetHop {
				continue
			}
			item := d.rules.item(o.URL, o.provenance)
			if !yield(item, d.queue.Label(item.Key)) {
				return
			}
		}
	}
}

// Followed is part of [order.Crawl].
func (d *Discovery) Followed(v *journal.Visit) iter.Seq2[frontier.Item, frontier.Label] {
	return d.followedFrom(v, 0)
}

// HasRankedSeeds is part of [order.Crawl].
func (d *Discovery) HasRankedSeeds() bool { return d.totals.Release != "" }

// Answer is part of [order.Crawl].
func (d *Discovery) Answer(u parser.URL) *journal.Visit {
	if page, _ := d.pages.Get(u); page.Answered != 0 {
		return d.visitAt(page.Answered)
	}
	return nil
}

// Raise is part of [order.Crawl].
func (d *Discovery) Raise(item frontier.Item, s order.Score) {
	old := d.queue.Label(item.Key)
	label := old
	label.Score = s.Pack()
	if old.State == frontier.Queued && d.queue.band(item.Key, label) < d.queue.band(item.Key, old) {
		d.queue.push(item, label, 0)
	} else {
		d.queue.Relabel(item, label, 0)
	}
}
