package frontier

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// queueLog holds every queue of every host in one log, so that a push costs the
// same however many hosts there are. Each record points back to the one before it
// in its lane. It is, in varints: that address, the key, the provenance, twice the
// attempts plus one for https, and the length of what follows: the URL after its host.
type queueLog struct {
	log     *store.Log
	scratch []byte
}

// lane is one band of one queue of one host.
//
// Invariant: its records are those reached by going back from tail while the
// address is above floor. Addresses rise, so the lowest is the oldest.
type lane struct {
	order       uint16 // the queue's state, then the band
	tail, floor uint64
	cursor      *cursor // nil until the lane is read
}

// cursor turns a lane's backward chain round, in little memory: one walk notes
// every markSpacing-th address, and then each stretch is walked again in turn.
type cursor struct {
	marks []uint64 // newest first
	front []uint64 // the oldest stretch, newest first
	head  record   // the oldest record, once read
}

const markSpacing = 32

type record struct {
	Item
	attempts uint8
}

func (h *host) find(order uint16) (index int, found bool) {
	return slices.BinarySearchFunc(h.lanes, order, func(l lane, order uint16) int { return cmp.Compare(l.order, order) })
}

// first returns the index of the first lane of a queue.
func (h *host) first(queue State) (index int, found bool) {
	index, _ = h.find(uint16(queue) << 8)
	return index, index < len(h.lanes) && State(h.lanes[index].order>>8) == queue
}

func (q *queueLog) push(h *host, item Item, label Label) (isFirst bool) {
	order := uint16(label.State)<<8 | uint16(item.Band)
	i, found := h.find(order)
	if !found {
		h.lanes = slices.Insert(h.lanes, i, lane{order: order})
	}
	flags := uint64(label.Attempts) << 1
	rest, isSecure := strings.CutPrefix(string(item.URL), "https://")
	if isSecure {
		flags++
	} else {
		rest = rest[len("http://"):]
	}
	rest = rest[len(h.name):]

	q.scratch = q.scratch[:0]
	for _, number := range [...]uint64{h.lanes[i].tail, item.Key, uint64(item.Provenance), flags, uint64(len(rest))} {
		q.scratch = binary.AppendUvarint(q.scratch, number)
	}
	q.scratch = append(q.scratch, rest...)
	h.lanes[i].tail = q.log.Append(q.scratch)
	first, _ := h.first(label.State)
	return !found && i == first
}

// head returns the oldest record of a queue's first lane, whether or not it is stale.
func (q *queueLog) head(h *host, queue State) (record, bool) {
	i, found := h.first(queue)
	if !found {
		return record{}, false
	}
	l := &h.lanes[i]
	if l.cursor == nil {
		l.cursor = new(cursor)
	}
	c := l.cursor
	if len(c.front) == 0 {
		from := l.tail
		if last := len(c.marks) - 1; last >= 0 {
			from, c.marks = c.marks[last], c.marks[:last]
		}
		q.walk(c, from, l.floor)
	}
	if c.head.URL == "" {
		c.head, _ = q.read(h, l, c.front[len(c.front)-1])
	}
	return c.head, c.head.URL != ""
}

// pop drops the record that head returned.
func (h *host) pop(queue State) {
	i, _ := h.first(queue)
	l := &h.lanes[i]
	last := len(l.cursor.front) - 1
	l.floor = l.cursor.front[last]
	l.cursor.front = l.cursor.front[:last]
	l.cursor.head = record{}
	if l.floor == l.tail {
		h.lanes = slices.Delete(h.lanes, i, i+1)
	}
	if len(h.lanes) == 0 {
		h.lanes, h.waiting = h.inline[:0], 0
	}
}

// walk follows the chain from from down to floor. Its last stretch becomes the cursor's
// front, and the others are marked.
func (q *queueLog) walk(c *cursor, from, floor uint64) {
	for from > floor {
		if len(c.front) == markSpacing {
			c.marks = append(c.marks, c.front[0])
			c.front = c.front[:0]
		}
		c.front = append(c.front, from)
		var previous uint64
		q.log.Read(from, func(b []byte) { previous, _ = binary.Uvarint(b) })
		from = min(previous, from-1)
	}
}

func (q *queueLog) read(h *host, l *lane, address uint64) (r record, previous uint64) {
	q.log.Read(address, func(b []byte) {
		in := decoder{rest: b}
		previous = in.number()
		r.Key = in.number()
		r.Provenance = uint32(in.number())
		r.Band = uint8(l.order)
		flags, scheme := in.number(), "http://"
		if flags&1 != 0 {
			scheme = "https://"
		}
		r.URL = parser.URL(scheme + h.name + in.text())
		r.attempts = uint8(flags >> 1)
	})
	return r, min(previous, address-1)
}

// Items yields a host's waiting items in no set order. One that was pushed twice
// may come twice. The loop may relabel items but not push them.
func (f *Frontier) Items(host string) iter.Seq2[Item, Label] {
	return func(yield func(Item, Label) bool) {
		h := f.hosts.get(host)
		for i := range h.lanes {
			l := &h.lanes[i]
			for address := l.tail; address > l.floor; {
				var r record
				r, address = f.queue.read(h, l, address)
				label := f.Label(r.Key)
				if label.State == State(l.order>>8) && label.Attempts == r.attempts && !yield(r.Item, label) {
					return
				}
			}
		}
	}
}
