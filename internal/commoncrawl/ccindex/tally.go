package ccindex

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// Tally sums up some captures of one host. The zero value holds none.
type Tally struct {
	Captures    int64
	Classes     [4]int64 // of status: 2xx to 5xx
	Bytes       int64    // of compressed WARC records
	First, Last int64    // Unix milliseconds
	// Of 2xx captures alone, since an error page says little about its site.
	MIME, Languages Counts
}

// Counts says how often each of a few values was seen.
type Counts []count

type count struct {
	value string
	n     int64
}

func (c *Counts) add(value []byte, n int64) {
	for i := range *c {
		if (*c)[i].value == string(value) {
			(*c)[i].n += n
			return
		}
	}
	*c = append(*c, count{string(value), n})
}

// Top returns the commonest value, the first in byte order on a tie, or nil if there is none.
func (c Counts) Top() *string {
	if len(c) == 0 {
		return nil
	}
	return new(slices.MinFunc(c, func(a, b count) int { return cmp.Or(cmp.Compare(b.n, a.n), cmp.Compare(a.value, b.value)) }).value)
}

// Append encodes t for [Tally.Merge].
func (t *Tally) Append(b []byte) []byte {
	for _, n := range [...]int64{t.First, t.Last, t.Captures, t.Bytes, t.Classes[0], t.Classes[1], t.Classes[2], t.Classes[3]} {
		b = binary.AppendVarint(b, n)
	}
	for _, counts := range [...]Counts{t.MIME, t.Languages} {
		b = binary.AppendVarint(b, int64(len(counts)))
		for _, c := range counts {
			b = append(binary.AppendVarint(binary.AppendVarint(b, c.n), int64(len(c.value))), c.value...)
		}
	}
	return b
}

// Merge adds the captures of an encoded tally. The order of merges does not matter.
func (t *Tally) Merge(encoded []byte) {
	next := func() int64 {
		n, length := binary.Varint(encoded)
		encoded = encoded[length:]
		return n
	}
	first, last := next(), next()
	if t.Captures == 0 {
		t.First, t.Last = first, last
	}
	t.First = min(t.First, first)
	t.Last = max(t.Last, last)
	for _, sum := range [...]*int64{&t.Captures, &t.Bytes, &t.Classes[0], &t.Classes[1], &t.Classes[2], &t.Classes[3]} {
		*sum += next()
	}
	for _, counts := range [...]*Counts{&t.MIME, &t.Languages} {
		for range next() {
			n, length := next(), next()
			counts.add(encoded[:length], n)
			encoded = encoded[length:]
		}
	}
}
