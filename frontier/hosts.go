package frontier

import (
	"encoding/binary"
	"errors"
	"iter"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/store"
)

// hostsPerBlock is how many hosts share one stored value. A checkpoint may touch
// a million hosts, and bbolt is paid by the key.
const hostsPerBlock = 64

// host is the ends of one host's queues.
type host struct {
	name    string
	lanes   []lane // by queue, then band; none is empty
	waiting uint64
}

// hostTable numbers hosts in the order they were met and stores them in blocks.
// Each is: the name's length and bytes, the waiting count, the number of lanes and,
// for each lane, its order, tail and tail less floor; all numbers are varints.
type hostTable struct {
	db     *store.DB
	ids    map[string]uint32 // nil until first needed
	blocks []*hostBlock
}

type hostBlock struct {
	hosts  [hostsPerBlock]host
	edited bool
}

func newHostTable(db *store.DB) *hostTable {
	t := &hostTable{db: db}
	db.BeforeFreeze(t.save)
	return t
}

// get returns a host for reading, or an empty one.
func (t *hostTable) get(name string) *host {
	t.load()
	if id, ok := t.ids[name]; ok {
		return &t.blocks[id/hostsPerBlock].hosts[id%hostsPerBlock]
	}
	return new(host)
}

// edit returns a host for changing, adding it if it is new.
func (t *hostTable) edit(name string) *host {
	t.load()
	id, ok := t.ids[name]
	if !ok {
		id = t.add(host{name: strings.Clone(name)})
	}
	block := t.blocks[id/hostsPerBlock]
	block.edited = true
	return &block.hosts[id%hostsPerBlock]
}

func (t *hostTable) add(h host) uint32 {
	id := uint32(len(t.ids))
	if id%hostsPerBlock == 0 {
		t.blocks = append(t.blocks, new(hostBlock))
	}
	t.ids[h.name], t.blocks[id/hostsPerBlock].hosts[id%hostsPerBlock] = id, h
	return id
}

func (t *hostTable) save() {
	var scratch []byte
	for i, block := range t.blocks {
		if !block.edited {
			continue
		}
		scratch = scratch[:0]
		for j := range min(hostsPerBlock, len(t.ids)-i*hostsPerBlock) {
			h := &block.hosts[j]
			scratch = append(binary.AppendUvarint(scratch, uint64(len(h.name))), h.name...)
			scratch = binary.AppendUvarint(binary.AppendUvarint(scratch, h.waiting), uint64(len(h.lanes)))
			for _, l := range h.lanes {
				scratch = binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(scratch, uint64(l.order)), l.tail), l.tail-l.floor)
			}
		}
		t.db.Put("queue-ends", store.Key(uint64(i)), append([]byte(nil), scratch...))
		block.edited = false
	}
}

func (t *hostTable) load() {
	if t.ids != nil {
		return
	}
	t.ids = map[string]uint32{}
	for _, value := range t.db.Scan("queue-ends", "") {
		for in := (decoder{rest: value}); len(in.rest) > 0; {
			h := host{name: in.text(), waiting: in.number()}
			for n := in.number(); n > 0 && !in.damaged; n-- {
				l := lane{order: uint16(in.number()), tail: in.number()}
				l.floor = l.tail - in.number()
				h.lanes = append(h.lanes, l)
			}
			if in.damaged {
				t.db.Fail(errors.New("the table of queues is damaged"))
				return
			}
			t.add(h)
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

// Hosts yields every host that has ever had a URL queued, oldest first.
func (f *Frontier) Hosts() iter.Seq[string] {
	return func(yield func(string) bool) {
		f.hosts.load()
		for id := range len(f.hosts.ids) {
			if !yield(f.hosts.blocks[id/hostsPerBlock].hosts[id%hostsPerBlock].name) {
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
