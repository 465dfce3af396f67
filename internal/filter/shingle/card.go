package shingle

import "encoding/binary"

// A pageNumber counts the pages of a catalog from one.
type pageNumber uint32

// A card is what a catalog keeps of a page in memory.
type card struct {
	address  uint64     // of its record in the log
	previous pageNumber // of its site
	ordinal  uint32     // among the pages of its site, from one
}

// suspect is set in the address of a page that may be a copy, by some template.
const suspect = 1 << 63

func (c *card) isSuspect() bool { return c.address&suspect != 0 }

// A storedCard has all that it takes to shelve a page. Its fields are stored in order, little-endian.
type storedCard struct {
	card
	number pageNumber
	site   uint64
	keys   [keys]uint64
}

const (
	keysAt   = 28
	cardSize = keysAt + 8*keys
)

func (c *storedCard) appendTo(b []byte) []byte {
	le := binary.LittleEndian
	b = le.AppendUint64(b, c.address)
	b = le.AppendUint32(b, uint32(c.previous))
	b = le.AppendUint32(b, c.ordinal)
	b = le.AppendUint32(b, uint32(c.number))
	b = le.AppendUint64(b, c.site)
	for _, key := range c.keys {
		b = le.AppendUint64(b, key)
	}
	return b
}

// readCard returns the card that some bytes begin with. One that is cut short has no number.
func readCard(b []byte) (c storedCard) {
	if len(b) < cardSize {
		return c
	}
	le := binary.LittleEndian
	c.card = card{address: le.Uint64(b), previous: pageNumber(le.Uint32(b[8:])), ordinal: le.Uint32(b[12:])}
	c.number, c.site = pageNumber(le.Uint32(b[16:])), le.Uint64(b[20:])
	for i := range c.keys {
		c.keys[i] = le.Uint64(b[keysAt+8*i:])
	}
	return c
}
