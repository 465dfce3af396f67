package ledger

import (
	"cmp"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// mostUnsent bounds the memory that waits for the cluster's log, in links.
	mostUnsent = 2_000_000
	// recentOffers is how many offers a worker remembers having sent. Most links between
	// sites are the same few, on page after page.
	recentOffers = 1 << 19
)

// post mails an offer if its URL is in another shard than the page that led to it, and
// reports whether it is.
func (l *Ledger) post(o *offer, via parser.URL) bool {
	if !l.areApart(via.Host(), o.URL.Host()) {
		return false
	}
	mailed := journal.Offer{URL: o.URL, Via: via, Hop: o.Hop, Note: o.pack(), IsRetry: o.IsRetry, IsVote: o.IsVote, Rank: float32(o.Rank), Support: uint8(o.From)}
	if !l.isMuted && !l.repeats(&mailed) && l.checkScope(o.URL, o.Hop, o.Purpose, netip.Addr{}).Rule == "" {
		p := l.mailTo(o.URL.Host(), 1)
		p.Offers = append(p.Offers, mailed)
	}
	return true
}

// repeats reports whether an offer would tell its shard nothing that a recent one has not.
func (l *Ledger) repeats(o *journal.Offer) bool {
	if order := l.rules.Discovery.Order; o.IsRetry || order == "in-degree" || order == "pagerank" {
		return false // every link counts
	}
	if l.offered == nil {
		l.offered = make([]uint64, recentOffers)
	}
	digest := o.Digest()
	slot := &l.offered[digest%recentOffers]
	isRepeat := *slot == digest
	*slot = digest
	return isRepeat
}

// postErrand asks another shard to go on with the search for an origin's robots.txt.
// It is not an entry's doing, and each new owner asks again, so no errand is lost.
func (l *Ledger) postErrand(origin string, next parser.URL) {
	if !l.errandsSent[origin] {
		l.errandsSent[origin] = true
		p := l.mailTo(next.Host(), 1)
		p.Errands = append(p.Errands, journal.Errand{For: origin, URL: next})
	}
}

func (l *Ledger) postAnswer(v *journal.Visit) {
	if !l.isMuted {
		p := l.mailTo(parser.URL(v.For).Host(), 1+len(v.Robots)/100)
		p.Visits = append(p.Visits, v.Abridged(l.totals.Cluster.Worker))
	}
}

func (l *Ledger) mailTo(host string, links int) *journal.Parcel {
	l.unsent += links
	return parcelFor(&l.totals.Cluster.Mail, l.ShardOf(host))
}

func parcelFor(mail *map[journal.ShardID]*journal.Parcel, id journal.ShardID) *journal.Parcel {
	if *mail == nil {
		*mail = map[journal.ShardID]*journal.Parcel{}
	}
	if (*mail)[id] == nil {
		(*mail)[id] = new(journal.Parcel)
	}
	return (*mail)[id]
}

// share keeps a visit that has just been stored for the cluster's log, and tells all what it has taught.
func (l *Ledger) share(v *journal.Visit, now time.Time) error {
	s := l.shardRow(v.URL.Host())
	if s == nil {
		return nil
	}
	if s.isHeld && !isVoid(v) {
		s.unlogged = append(s.unlogged, v)
		l.unsent += 20 + len(v.Links)
	}
	if v.Terms == nil || !l.wantsTerms(v) {
		return nil
	}
	return l.Announce(&journal.Entry{Time: now, Lesson: &journal.Visit{URL: v.URL, Links: v.Links, Cue: v.Cue, IsExample: v.IsExample, Relevance: v.Relevance, Terms: v.Terms}})
}

// IsBackedUp reports whether so much waits for the cluster's log that fetching should pause.
func (l *Ledger) IsBackedUp() bool { return l.unsent > mostUnsent }

// Outbox is what the cluster's log lacks. Nothing in it may be changed.
type Outbox struct {
	Mail   map[journal.ShardID]*journal.Parcel
	Visits map[journal.ShardID][]*journal.Visit
	// Sync makes those visits durable here. Any goroutine may call it.
	Sync func() error
}

// Outgoing empties the outbox. Its mail comes again, after a restart too, until [Ledger.Sent].
func (l *Ledger) Outgoing() Outbox {
	c := l.totals.Cluster
	for id, p := range c.Mail {
		all := parcelFor(&c.Sending, id)
		all.Offers = append(all.Offers, p.Offers...)
		all.Errands = append(all.Errands, p.Errands...)
		all.Visits = append(all.Visits, p.Visits...)
	}
	out := Outbox{Mail: c.Sending, Visits: map[journal.ShardID][]*journal.Visit{}, Sync: l.syncer()}
	for i := range c.Shards {
		if s := &c.Shards[i]; len(s.unlogged) > 0 {
			out.Visits[journal.ShardID(i)] = s.unlogged
			s.unlogged = nil
		}
	}
	c.Mail, l.unsent = nil, 0
	return out
}

// Sent notes that the log has the mail from the last [Ledger.Outgoing].
func (l *Ledger) Sent() { l.totals.Cluster.Sending = nil }

// Receive records the parcel at seq in a shard's log. Each visit gets an entry of its
// own, for rows to point to.
func (l *Ledger) Receive(id journal.ShardID, seq uint64, p *journal.Parcel, isMuted bool, now time.Time) error {
	for _, v := range p.Visits {
		if err := l.Record(&journal.Entry{Time: now, Delivery: &journal.Delivery{Shard: id, IsMuted: isMuted, Visit: v}}); err != nil {
			return err
		}
	}
	return l.Record(&journal.Entry{Time: now, Delivery: &journal.Delivery{Shard: id, Seq: seq, IsMuted: isMuted, Offers: p.Offers, Errands: p.Errands}})
}

func (l *Ledger) applyDelivery(d *journal.Delivery, offset int64) {
	l.isMuted = d.IsMuted
	defer func() { l.isMuted = false }()
	l.ReadUpTo(d.Shard, d.Seq)
	for _, m := range d.Offers {
		o := offer{note: unpackNote(m.Note), URL: m.URL, Hop: m.Hop, IsRetry: m.IsRetry, IsVote: m.IsVote, Rank: float64(m.Rank), source: offset}
		if m.IsVote {
			o.From = 1<<8 | uint64(m.Support)
		}
		l.offerAll(o)
	}
	for _, errand := range d.Errands {
		l.totals.Cluster.Errands[errand.URL.Host()] = true
		l.addErrand(errand.For, errand.URL)
	}
	switch v := d.Visit; {
	case v == nil:
	case l.ShardOf(v.URL.Host()) == d.Shard:
		l.adopt(v, offset)
	case l.origins.Get(v.For).Next == v.URL:
		delete(l.errandsSent, v.For)
		l.goOnSearching(v, offset, v.End())
	}
}

// adopt applies another worker's visit. It counts in that worker's totals, not in these.
func (l *Ledger) adopt(v *journal.Visit, offset int64) {
	t, own := &l.totals, l.totals
	defer func() {
		t.Pages = own.Pages
		t.Hosts = own.Hosts
		t.NearDuplicates = own.NearDuplicates
		t.Scored = own.Scored
		t.OnTopic = own.OnTopic
		t.Pass = own.Pass
	}()
	t.Cluster.Adopted++
	if v.Purpose == journal.Robots {
		// It will be read again, so that each folder holds the rules that its requests obeyed.
		l.applyVisit(v, offset, time.Time{})
		return
	}

	// The offer that led to the visit may be gone from the log, or a visit from here missing there.
	item := frontier.Item{URL: v.URL, Key: l.Key(v.URL)}
	old := l.frontier.Label(item.Key)
	label := old
	label.Hop = min(old.Hop, v.Hop)
	switch old.State {
	case frontier.Unknown:
		label.State, label.Hop = frontier.Queued, v.Hop
	case frontier.Failed, frontier.Excluded:
		label.State = frontier.Queued
	case frontier.Done:
		label.State = frontier.Due
	}
	if label != old {
		l.frontier.Relabel(item, label, 0)
	}
	l.applyVisit(v, offset, cmp.Or(v.End(), t.Last)) // a skip has no time of its own
	if _, isLost := t.Cluster.Lost[v.Worker]; isLost {
		page, _ := l.Page(v.URL)
		l.requeueIfLost(&page)
	}
}
