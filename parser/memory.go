package parser

import "strings"

// arena makes many short strings with few allocations. A string keeps its chunk alive,
// so whoever keeps one for long should clone it. A nil arena allocates each.
type arena struct{ chunk strings.Builder }

const chunkSize = 4 << 10

func (a *arena) makeRoom(size int) {
	if size > a.chunk.Cap()-a.chunk.Len() {
		a.chunk.Reset()
		a.chunk.Grow(max(size, chunkSize))
	}
}

func (a *arena) last(size int) string { return a.chunk.String()[a.chunk.Len()-size:] }

func (a *arena) ofBytes(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	a.makeRoom(len(b))
	a.chunk.Write(b)
	return a.last(len(b))
}

func (a *arena) concat(x, y string) string {
	if a == nil {
		return x + y
	}
	a.makeRoom(len(x) + len(y))
	a.chunk.WriteString(x)
	a.chunk.WriteString(y)
	return a.last(len(x) + len(y))
}

// places maps hashes to indexes. Unlike a map, it is emptied at no cost and does not hash again.
type places struct {
	slots []place // open addressing; a power of two, at most half full
	used  int
	round uint32 // a slot from another round is free
}

type place struct {
	hash  uint64
	index int32
	round uint32
}

func (p *places) reset() {
	p.used = 0
	p.round++
	if len(p.slots) > 2*manyLinks || p.round == 0 {
		p.slots = nil
	}
}

func (p *places) slot(hash uint64) *place {
	for i := hash; ; i++ {
		s := &p.slots[i&uint64(len(p.slots)-1)]
		if s.round != p.round || s.hash == hash {
			return s
		}
	}
}

func (p *places) find(hash uint64) (index int, ok bool) {
	if p.used == 0 {
		return 0, false
	}
	s := p.slot(hash)
	return int(s.index), s.round == p.round
}

// add takes a hash that is not there.
func (p *places) add(hash uint64, index int) {
	if 2*p.used >= len(p.slots) {
		p.grow()
	}
	*p.slot(hash) = place{hash, int32(index), p.round}
	p.used++
}

func (p *places) grow() {
	old := *p
	*p = places{slots: make([]place, max(2*len(old.slots), 64)), round: 1}
	for _, s := range old.slots {
		if s.round == old.round {
			p.add(s.hash, int(s.index))
		}
	}
}
