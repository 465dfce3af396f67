package shingle

import (
	"encoding/binary"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

const (
	// A shelf holds a generation of pages, whose keys then just fit in 64 MiB. The last few are kept,
	// which bounds the memory at about 220 MB and the reach at between 0.8 and 1.2 million pages back.
	generation, generations = 390_000, 3
	// perKey is how many pages a key finds. The entries of a reference share most of their text.
	perKey = 4
)

// A catalog finds pages by their keys and by their sites. Their records, each an id and a sketch, are in a
// log on disk. Their cards are in another, with the keys, and are read when the first page comes.
type catalog struct {
	records, cards *store.Log
	shelves        []*shelf // the newest first; none until first needed
	last           pageNumber
	buffer         []byte
}

type shelf struct {
	numbers hashtable.Table // by key, and by site that of its last page
	cards   []card
}

func newCatalog(db *store.DB) *catalog {
	return &catalog{records: store.NewLog(db, "sketches"), cards: store.NewLog(db, "sketch-cards")}
}

// add files a page under the next number.
func (c *catalog) add(s Sketch, id int64, keys [keys]uint64, isSuspect bool) {
	c.buffer = append(binary.LittleEndian.AppendUint64(c.buffer[:0], uint64(id)), s...)
	c.file(c.records.Append(c.buffer)|suspect*bit(isSuspect), s.site(), keys)
}

func (c *catalog) file(address, site uint64, keys [keys]uint64) {
	next := storedCard{card{address, c.lastOf(site), c.pagesOf(site) + 1}, c.last + 1, site, keys}
	c.cards.Append(next.appendTo(c.buffer[:0]))
	c.shelve(&next)
}

// load shelves the cards of the last generations.
func (c *catalog) load() {
	if c.shelves != nil {
		return
	}
	c.shelves = []*shelf{{}}
	var first pageNumber
	skipped := c.cards.Len()
	for block := range c.cards.Backward() {
		skipped--
		if first == 0 {
			first = firstInReach(readCard(block).number + pageNumber(len(block)/cardSize) - 1)
		}
		if readCard(block).number <= first {
			break
		}
	}
	for block := range c.cards.Some(skipped, c.cards.Len()) {
		for stored := range slices.Chunk(block, cardSize) {
			if next := readCard(stored); next.number >= first {
				c.shelve(&next)
			}
		}
	}
}

func firstInReach(last pageNumber) pageNumber {
	return 1 + generation*(max((last-1)/generation, generations-1)-(generations-1))
}

func (c *catalog) shelve(next *storedCard) {
	if len(c.shelves[0].cards) == generation {
		fresh := &shelf{cards: make([]card, 0, generation)}
		fresh.numbers.Reserve(generation * keys)
		c.shelves = append([]*shelf{fresh}, c.shelves[:min(len(c.shelves), generations-1)]...)
	}
	c.last = next.number
	newest := c.shelves[0]
	newest.cards = append(newest.cards, next.card)
	newest.numbers.Put(next.site, uint32(c.last))
	for _, key := range next.keys {
		newest.note(key, c.last)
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
	for _, s := range c.shelves {
		if back < len(s.cards) {
			return &s.cards[len(s.cards)-1-back]
		}
		back -= len(s.cards)
	}
	return nil
}

// lastOf returns the number of a site's last page, or zero.
func (c *catalog) lastOf(site uint64) pageNumber {
	for _, s := range c.shelves {
		if number := s.numbers.Get(site); number != 0 {
			return pageNumber(number)
		}
	}
	return 0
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
	for _, s := range c.shelves {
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

// lend lends use a page's id and sketch, unless it is out of reach or the log is damaged.
func (c *catalog) lend(number pageNumber, use func(id int64, s Sketch)) {
	card := c.card(number)
	if card == nil {
		return
	}
	c.records.Read(card.address&^suspect, func(rest []byte) {
		if s := sketchAtStart(rest[min(8, len(rest)):]); s != nil {
			use(int64(binary.LittleEndian.Uint64(rest)), s)
		}
	})
}

// read returns a page's sketch in the memory of buffer, or an empty one.
func (c *catalog) read(number pageNumber, buffer Sketch) Sketch {
	buffer = buffer[:0]
	c.lend(number, func(_ int64, s Sketch) { buffer = append(buffer, s...) })
	return buffer
}

// idOf returns a page's id, or zero.
func (c *catalog) idOf(number pageNumber) (found int64) {
	c.lend(number, func(id int64, _ Sketch) { found = id })
	return found
}
