package frontier

import (
	"encoding/binary"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// seen is the label of every known URL.
//
// Invariant: replaying the log, in which the last record of a key wins, gives the
// table. A record is the key (8 bytes), the packed label (4) and the source (8),
// little-endian. Sources stay on disk, since only an explanation needs them. A record
// of zeros stands for [Frontier.Reset].
type seen struct {
	log      *store.Log
	table    *hashtable.Table // nil until first needed: reading a status needs none
	expected int
}

const seenRecord = 20

func (s *seen) labels() *hashtable.Table {
	if s.table == nil {
		s.table = new(hashtable.Table)
		s.table.Reserve(s.expected)
		for block := range s.log.Blocks() {
			s.replay(block)
		}
	}
	return s.table
}

func (s *seen) replay(block []byte) {
	var keys [128]uint64
	for records := range slices.Chunk(block, len(keys)*seenRecord) {
		count := len(records) / seenRecord
		for i := range count {
			keys[i] = binary.LittleEndian.Uint64(records[i*seenRecord:])
		}
		s.table.Prefetch(keys[:count])
		for i, key := range keys[:count] {
			if packed := binary.LittleEndian.Uint32(records[i*seenRecord+8:]); packed != 0 {
				s.table.Put(key, packed)
			} else {
				s.table.Update(resetPacked)
			}
		}
	}
}

func (s *seen) get(key uint64) Label { return unpack(s.labels().Get(key)) }

func (s *seen) set(key uint64, label Label, source uint64) (old Label) {
	old = unpack(s.labels().Put(key, label.pack()))
	var record [seenRecord]byte
	binary.LittleEndian.PutUint64(record[0:], key)
	binary.LittleEndian.PutUint32(record[8:], label.pack())
	binary.LittleEndian.PutUint64(record[12:], source)
	s.log.Append(record[:])
	return old
}

// Trace walks from a URL back towards its seed in one pass over the disk, without
// loading the labels. step is given each URL's label and latest source, and
// returns the key of the URL that the source stands for, or false to stop. One
// pass is enough because a URL's source was labelled before it.
func (f *Frontier) Trace(key uint64, step func(label Label, source uint64) (next uint64, more bool)) {
	var label Label
	var wasReset bool
	for block := range f.seen.log.Backward() {
		for end := len(block); end >= seenRecord; end -= seenRecord {
			record := block[end-seenRecord : end]
			packed := binary.LittleEndian.Uint32(record[8:])
			wasReset = wasReset || packed == 0
			if binary.LittleEndian.Uint64(record) != key {
				continue
			}
			if label.State == Unknown && wasReset {
				label = unpack(packed).afterReset()
			} else if label.State == Unknown {
				label = unpack(packed)
			}
			if source := binary.LittleEndian.Uint64(record[12:]); source != 0 {
				var more bool
				key, more = step(label, source)
				if !more {
					return
				}
				label = Label{}
			}
		}
	}
}
