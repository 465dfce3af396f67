package frontier

import (
	"errors"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Frontier is the known URLs, and for each host the queues of those still to be fetched.
// The queues are on disk; memory holds about 17 bytes for each URL.
type Frontier struct {
	db      *store.DB
	seen    seen
	hosts   *hostTable
	queue   queueLog
	counts  Counts
	observe func(host string, from, to Label)
}

// Counts are the frontier's totals.
type Counts struct {
	Known  int64      `cbor:"1,keyasint"`
	Queued [256]int64 `cbor:"2,keyasint"` // by hop
	Due    int64      `cbor:"3,keyasint"`
}

// Item is a URL in a queue.
type Item struct {
	URL        parser.URL // http or https
	Key        uint64     // a hash that is equal for equivalent URLs
	Band       uint8      // lower comes first; within a band, first come first
	Provenance uint32     // the caller's record of how it was found
}

// Open opens or creates a frontier in a file of its own.
func Open(path string) (*Frontier, error) {
	db, err := store.Open(path, false)
	if err != nil {
		return nil, err
	}
	f := Attach(db)
	if err := db.Err(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return f, nil
}

// Attach returns the frontier within a crawl's state, which commits and closes it.
func Attach(db *store.DB) *Frontier {
	f := &Frontier{db: db, hosts: newHostTable(db), queue: queueLog{log: store.NewLog(db, "queue")}}
	totals := store.NewTable[Counts](db, "frontier")
	f.counts, _ = totals.Get("counts")
	f.seen = seen{log: store.NewLog(db, "seen"), expected: int(f.counts.Known)}
	db.BeforeFreeze(func() { totals.Put("counts", &f.counts) })
	return f
}

// Commit makes every change so far durable, all or none. Changes take memory until then.
// It also reports any failure to read the file, after which nothing more is written.
func (f *Frontier) Commit() error {
	f.db.Freeze()
	return f.db.Commit()
}

// Close commits and closes a frontier from [Open].
func (f *Frontier) Close() error { return errors.Join(f.Commit(), f.db.Close()) }

// Counts returns the totals.
func (f *Frontier) Counts() Counts { return f.counts }

// Observe has a function called at every change of a label.
func (f *Frontier) Observe(observe func(host string, from, to Label)) { f.observe = observe }

// Label returns the label under key.
func (f *Frontier) Label(key uint64) Label { return f.seen.get(key) }

// Prefetch makes it quicker to ask for the labels under a few dozen keys next.
func (f *Frontier) Prefetch(keys []uint64) { f.seen.labels().Prefetch(keys) }

// Relabel sets an item's label, whose state must not be Unknown. Changing its state
// or attempts takes it out of its queue. source says where the URL was found at
// this hop, for [Frontier.Trace]; zero keeps the last one.
func (f *Frontier) Relabel(item Item, label Label, source uint64) {
	if wasWaiting := f.relabel(item, label, source); wasWaiting != label.State.isWaiting() {
		if host := f.hosts.edit(item.URL.Host()); !wasWaiting {
			host.waiting++
		} else if host.waiting > 0 { // an equivalent URL may have been counted under another host
			host.waiting--
		}
	}
}

func (f *Frontier) relabel(item Item, label Label, source uint64) (wasWaiting bool) {
	old := f.seen.set(item.Key, label, source)
	f.counts.Move(old, label)
	if f.observe != nil {
		f.observe(item.URL.Host(), old, label)
	}
	return old.State.isWaiting()
}

// Push labels an item and appends it to the queue that the label's state,
// Queued or Due, names.
// Pushing a waiting item again, in a lower band, raises its priority. It reports
// whether that queue now starts with a lower band than before.
func (f *Frontier) Push(item Item, label Label, source uint64) (isFirst bool) {
	host := f.hosts.edit(item.URL.Host())
	if !f.relabel(item, label, source) {
		host.waiting++
	}
	return f.queue.push(host, item, label)
}

// Head returns the first item of a host's Queued or Due queue. It stays first until
// it is relabelled, so a crash cannot lose it.
func (f *Frontier) Head(host string, queue State) (Item, Label, bool) {
	for h := f.hosts.get(host); ; {
		head, ok := f.queue.head(h, queue)
		if !ok {
			return Item{}, Label{}, false
		}
		if label := f.seen.get(head.Key); label.State == queue && label.Attempts == head.attempts {
			return head.Item, label, true
		}
		f.hosts.edit(host).pop(queue)
	}
}

// Postpone moves the item that Head last returned to the end of another band.
func (f *Frontier) Postpone(item Item, band uint8) {
	label := f.Label(item.Key)
	host := f.hosts.edit(item.URL.Host())
	waiting := host.waiting // which a host forgets when its last record goes
	host.pop(label.State)
	item.Band, host.waiting = band, waiting
	f.queue.push(host, item, label)
}

// Reband queues anew the URLs that wait for a first visit, with the band and score that
// place gives each. It takes whole hosts, from the first-th on, until it has moved most URLs,
// and returns the host to go on with, or 0 after the last.
func (f *Frontier) Reband(first, most int, place func(Item, Label) (band uint8, score uint16)) (next int) {
	f.hosts.load()
	for next = first; next < f.hosts.count; next++ {
		if most <= 0 {
			return next
		}
		name := f.hosts.at(next).name
		waiting := f.hosts.at(next).waiting // which a host forgets when its last record goes
		items := f.drain(name)
		host := f.hosts.edit(name)
		for _, item := range items {
			label := f.Label(item.Key)
			item.Band, label.Score = place(item, label)
			f.relabel(item, label, 0)
			f.queue.push(host, item, label)
			host.waiting = waiting
		}
		most -= 1 + len(items)
	}
	return 0
}

// drain empties a host's Queued queue, and returns its items in order, each once.
func (f *Frontier) drain(host string) (items []Item) {
	taken := map[uint64]bool{}
	for {
		item, _, ok := f.Head(host, Queued)
		if !ok {
			return items
		}
		f.hosts.edit(host).pop(Queued)
		if !taken[item.Key] {
			taken[item.Key] = true
			items = append(items, item)
		}
	}
}

// AllQueued returns the number of URLs that wait for a first visit, at any hop.
func (c *Counts) AllQueued() (all int64) {
	for _, queued := range &c.Queued {
		all += queued
	}
	return all
}

// Move counts one URL's change of label.
func (c *Counts) Move(from, to Label) {
	c.add(from, -1)
	c.add(to, +1)
}

func (c *Counts) add(label Label, change int64) {
	switch label.State {
	case Unknown:
		c.Known -= change
	case Queued:
		c.Queued[label.Hop] += change
	case Due:
		c.Due += change
	}
}
