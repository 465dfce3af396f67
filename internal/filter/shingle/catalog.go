package shingle

import (
	"encoding/binary"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

const (
	// generation is how many pages one shelf holds. Two are kept, which bounds the
	// memory at about 200 MB and the reach at between a half and one million pages back.
	generation = 1 << 19
	// perKey is how many pages a key finds. The entries of a reference share most of their text.
	perKey = 4
)

// A pageNumber counts the pages of a catalog from one.
type pageNumber uint32

// A card is what a catalog keeps of a page in memory.
type card struct {
	id        int64
	address   uint64     // of its sketch in the log
	previous  pageNumber // of its site
	ordinal   uint32     // among the pages of its site, from one
	size      uint16     // of its sketch
	isSuspect bool       // it may be a copy, by some template
}

// A catalog finds pages by their keys and by their sites. Their sketches are in a log on
// disk. Their cards are in another, with the keys, and are read when the first page comes.
type catalog struct {
	sketches, cards *store.Log
	newer, older    *shelf // nil until first needed
	last            pageNumber
}

type shelf struct {
	numbers hashtable.Table // by key, and by site that of its last page
	cards   []card
}

func newCatalog(db *store.DB) *catalog {
	return &catalog{sketches: store.NewLog(db, "sketches"), cards: store.NewLog(db, "sketch-cards")}
}

// A stored card is its id, its address, its size times two plus one for a suspect, its site
// and its keys, in eight bytes each. The rest follows from the cards before it.
const cardSize = 8 * (4 + keys)

// add files a page under the next number.
func (c *catalog) add(s Sketch, id int64, keys [keys]uint64, isSuspect bool) {
	stored := make([]byte, 0, cardSize)
	for _, n := range append([]uint64{uint64(id), c.sketches.Append(s), uint64(len(s))<<1 | bit(isSuspect), s.site()}, keys[:]...) {
		stored = binary.LittleEndian.AppendUint64(stored, n)
	}
	c.cards.Append(stored)
	c.shelve(stored)
}

func (c *catalog) load() {
	if c.newer != nil {
		return
	}
	c.newer, c.older = new(shelf), new(shelf)
	for block := range c.cards.Blocks() {
		for ; len(block) >= cardSize; block = block[cardSize:] {
			c.shelve(block)
		}
	}
}

func (c *catalog) shelve(stored []byte) {
	field := func(i int) uint64 { return binary.LittleEndian.Uint64(stored[8*i:]) }
	site := field(3)
	next := card{id: int64(field(0)), address: field(1), size: uint16(field(2) >> 1), isSuspect: field(2)&1 != 0}
	next.previous = c.lastOf(site)
	next.ordinal = c.pagesOf(site) + 1
	if len(c.newer.cards) == generation {
		c.newer, c.older = new(shelf), c.newer
	}
	c.last++
	c.newer.cards = append(c.newer.cards, next)
	c.newer.numbers.Put(site, uint32(c.last))
	for i := range keys {
		c.newer.note(field(4+i), c.last)
	}
}

// note keeps the first few pages under a key, each under the hash of the one before. A
// common text then costs a page one of its keys, and never takes one from another.
func (s *shelf) note(key uint64, number pageNumber) {
	for n := 0; key != 0 && n < perKey; n, key = n+1, mix(key) {
		if s.numbers.Get(key) == 0 {
			s.numbers.Put(key, uint32(number))
			return
		}
	}
}

// card returns that of a page, or nil if it is out of reach.
func (c *catalog) card(number pageNumber) *card {
	back := int(c.last - number)
	for _, s := range []*shelf{c.newer, c.older} {
		if back < len(s.cards) {
			return &s.cards[len(s.cards)-1-back]
		}
		back -= len(s.cards)
	}
	return nil
}

// lastOf returns the number of a site's last page, or zero.
func (c *catalog) lastOf(site uint64) pageNumber {
	if number := c.newer.numbers.Get(site); number != 0 {
		return pageNumber(number)
	}
	return pageNumber(c.older.numbers.Get(site))
}

func (c *catalog) pagesOf(site uint64) uint32 {
	if last := c.card(c.lastOf(site)); last != nil {
		return last.ordinal
	}
	return 0
}

// latest returns the numbers of up to so many of a site's pages, the oldest first.
func (c *catalog) latest(site uint64, most int) (numbers []pageNumber) {
	for n := c.lastOf(site); len(numbers) < most && c.card(n) != nil; n = c.card(n).previous {
		numbers = append(numbers, n)
	}
	slices.Reverse(numbers)
	return numbers
}

// find returns the pages that have any of some keys.
func (c *catalog) find(keys [keys]uint64) (numbers []pageNumber) {
	for _, s := range []*shelf{c.newer, c.older} {
		s.numbers.Prefetch(keys[:])
		for _, key := range keys {
			for range perKey {
				number := pageNumber(s.numbers.Get(key))
				if number == 0 {
					break
				}
				if !slices.Contains(numbers, number) {
					numbers = append(numbers, number)
				}
				key = mix(key)
			}
		}
	}
	return numbers
}

// read returns a page's sketch, in the memory of buffer. It is empty if the page is out of reach or the log is damaged.
func (c *catalog) read(number pageNumber, buffer Sketch) Sketch {
	card, s := c.card(number), buffer[:0]
	if card != nil {
		c.sketches.Read(card.address, func(rest []byte) { s = append(s, rest[:min(len(rest), int(card.size))]...) })
	}
	return s
}
