package shingle

import (
	"encoding/binary"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

const (
	recordSize = sketchSize + 8 // the sketch and its id; a block of the log holds fewer than 256
	// generation is how many pages one table indexes. Two are kept, which bounds the
	// memory at about 190 MB and the reach at between a half and one million pages back.
	generation = 1 << 19
	// perKey is how many texts a key finds. The entries of a reference share most of their phrases.
	perKey = 4
)

// Index finds near-duplicates. The sketches are in a log on disk, and memory maps each
// one's keys to its place there. It is for the state's writing goroutine alone.
type Index struct {
	log          *store.Log
	newer, older *hashtable.Table // nil until first needed
	inNewer      int
}

// NewIndex returns the index stored in db.
func NewIndex(db *store.DB) *Index { return &Index{log: store.NewLog(db, "shingles")} }

// Add returns the id of the indexed text that s most nearly repeats. If there is none,
// it indexes s under id. Sketches of the first layout cannot be compared, and are left out.
func (x *Index) Add(s Sketch, id int64) (original int64, found bool) {
	if len(s) != sketchSize || s.isOld() {
		return 0, false
	}
	x.load()
	var best float64
	for _, place := range x.candidates(s) {
		x.log.Read(uint64(place>>8)<<16|uint64(place&0xff)*recordSize, func(record []byte) {
			if nearness := s.nearness(record[:sketchSize]); nearness > best {
				best = nearness
				original = int64(binary.LittleEndian.Uint64(record[sketchSize:]))
				found = true
			}
		})
	}
	if !found {
		address := x.log.Append(binary.LittleEndian.AppendUint64(slices.Clip(s), uint64(id)))
		x.note(s, address)
	}
	return original, found
}

// candidates returns the places in the log of the texts that share a key with s.
func (x *Index) candidates(s Sketch) (places []uint32) {
	var all [keys]uint64
	for i := range all {
		all[i] = s.key(i)
	}
	for _, table := range []*hashtable.Table{x.newer, x.older} {
		table.Prefetch(all[:])
		for _, key := range all {
			for range perKey {
				place := table.Get(key)
				if place == 0 {
					break
				}
				if !slices.Contains(places, place) {
					places = append(places, place)
				}
				key = mix(key)
			}
		}
	}
	return places
}

// note keeps the first few texts under each key, each under the hash of the one before. A
// common phrase then costs a text one of its keys, and never takes one from another.
func (x *Index) note(s Sketch, address uint64) {
	x.inNewer++
	if x.inNewer > generation {
		x.newer, x.older, x.inNewer = new(hashtable.Table), x.newer, 1
	}
	place := uint32(address>>16<<8 | address&0xffff/recordSize)
	for i := range keys {
		for n, key := 0, s.key(i); key != 0 && n < perKey; n, key = n+1, mix(key) {
			if x.newer.Get(key) == 0 {
				x.newer.Put(key, place)
				break
			}
		}
	}
}

func (x *Index) load() {
	if x.newer != nil {
		return
	}
	x.newer = new(hashtable.Table)
	x.older = new(hashtable.Table)
	var number uint64
	for block := range x.log.Blocks() {
		number++
		for offset := 0; offset+recordSize <= len(block); offset += recordSize {
			if s := Sketch(block[offset:][:sketchSize]); !s.isOld() {
				x.note(s, number<<16|uint64(offset))
			}
		}
	}
}
