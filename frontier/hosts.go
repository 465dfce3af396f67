package frontier

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// hostsPerBlock is how many hosts share one stored value. A checkpoint may touch
// a million hosts, and bbolt is paid by the key.
const hostsPerBlock = 64

// host is the ends of one host's queues. It never moves.
type host struct {
	name    string
	lanes   []lane // by queue, then band; none is empty
	waiting uint64
	inline  [1]lane // backs lanes while there is one, as for most hosts, and saves a cache miss
}

// hostTable numbers hosts in the order they were met and stores them in blocks.
// Each is: the name's length and bytes, the waiting count, the number of lanes and,
// for each lane, its order, tail and tail less floor; all numbers are varints.
type hostTable struct {
	db     *store.DB
	seed   maphash.Seed
	ids    *hashtable.Table // one more than the number; nil until first needed
	count  int
	blocks []*[hostsPerBlock]host
	edited []bool // by block
}

func newHostTable(db *store.DB) *hostTable {
	t := &hostTable{db: db, seed: maphash.MakeSeed()}
	db.BeforeFreeze(t.save)
	return t
}

func (t *hostTable) at(id int) *host { return &t.blocks[id/hostsPerBlock][id%hostsPerBlock] }

// find returns a host's number or else -1, and its key in ids: the first from its
// hash on that no other name has taken.
func (t *hostTable) find(name string) (id int, key uint64) {
	t.load()
	for key = maphash.String(t.seed, name); ; key++ {
		id = int(t.ids.Get(key)) - 1
		if id < 0 || t.at(id).name == name {
			return id, key
		}
	}
}

// get returns a host for reading, or an empty one.
func (t *hostTable) get(name string) *host {
	if id, _ := t.find(name); id >= 0 {
		return t.at(id)
	}
	return new(host)
}

// edit returns a host for changing, adding it if it is new.
func (t *hostTable) edit(name string) *host {
	id := t.add(name)
	t.edited[id/hostsPerBlock] = true
	return t.at(id)
}

// add returns a host's number, giving it the next if it is new.
func (t *hostTable) add(name string) int {
	id, key := t.find(name)
	if id >= 0 {
		return id
	}
	id, t.count = t.count, t.count+1
	if id%hostsPerBlock == 0 {
		t.blocks = append(t.blocks, new([hostsPerBlock]host))
		t.edited = append(t.edited, false)
	}
	t.ids.Put(key, uint32(t.count))
	h := t.at(id)
	h.name, h.lanes = strings.Clone(name), h.inline[:0]
	return id
}

func (t *hostTable) save() {
	var scratch []byte
	for i, edited := range t.edited {
		if !edited {
			continue
		}
		scratch = scratch[:0]
		for j := range min(hostsPerBlock, t.count-i*hostsPerBlock) {
			h := &t.blocks[i][j]
			scratch = append(binary.AppendUvarint(scratch, uint64(len(h.name))), h.name...)
			scratch = binary.AppendUvarint(binary.AppendUvarint(scratch, h.waiting), uint64(len(h.lanes)))
			for _, l := range h.lanes {
				scratch = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(scratch, uint64(l.order)), l.tail), l.tail-l.floor)
			}
		}
		t.db.Put("queue-ends", store.Key(uint64(i)), append([]byte(nil), scratch...))
		t.edited[i] = false
	}
}

func (t *hostTable) load() {
	if t.ids != nil {
		return
	}
	t.ids = new(hashtable.Table)
	for _, value := range t.db.Scan("queue-ends", "") {
		for in := (decoder{rest: value}); len(in.rest) > 0; {
			h := t.at(t.add(in.text()))
			h.waiting = in.number()
			for n := in.number(); n > 0 && !in.damaged; n-- {
				l := lane{order: uint16(in.number()), tail: in.number()}
				l.floor = l.tail - in.number()
				h.lanes = append(h.lanes, l)
			}
			if in.damaged {
				t.db.Fail(errors.New("the table of queues is damaged"))
				return
			}
		}
	}
}

// Waiting returns how many URLs of a host are Queued or Due.
func (f *Frontier) Waiting(host string) int64 {
	if h := f.hosts.get(host); len(h.lanes) > 0 {
		return int64(h.waiting)
	}
	return 0
}

// FirstBand returns the lowest band in a host's queues without reading the disk.
// The band may turn out to hold only items that have been relabelled.
func (f *Frontier) FirstBand(host string) (band uint8, ok bool) {
	lanes := f.hosts.get(host).lanes
	band = 255
	for _, l := range lanes {
		band = min(band, uint8(l.order))
	}
	return band, len(lanes) > 0
}

// AllHosts yields every host that has ever had a URL queued, oldest first.
func (f *Frontier) AllHosts() iter.Seq[string] {
	return func(yield func(string) bool) {
		f.hosts.load()
		for id := range f.hosts.count {
			if !yield(f.hosts.at(id).name) {
				return
			}
		}
	}
}

// decoder reads varints and counted strings. Past damage it returns zeros.
type decoder struct {
	rest    []byte
	damaged bool
}

func (d *decoder) number() uint64 {
	value, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.rest, d.damaged = nil, true
		return 0
	}
	d.rest = d.rest[n:]
	return value
}

func (d *decoder) text() string {
	length := d.number()
	if length > uint64(len(d.rest)) {
		d.rest, d.damaged = nil, true
		return ""
	}
	text := string(d.rest[:length])
	d.rest = d.rest[length:]
	return text
}
