package locator

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// linksPerWord, at six bits a link, lets about one visit in 300 match falsely.
const linksPerWord = 4

// linkTable says what each visit links to. A link's bits lie in one word, so a search
// looks at one word of a row.
func linkTable() table {
	return table{"locator-links", func(b []byte, e *journal.Entry) []byte {
		var links journal.Links
		if e.Visit != nil {
			links = e.Visit.Links
		}
		start := len(b)
		words := min(1+len(links)/linksPerWord, maxWords)
		b = append(b, bytes.Repeat([]byte{0xff}, words*wordSize)...)
		for i := range links {
			p := probeOf(links[i].URL)
			word := b[start+p.place(words)*wordSize:]
			binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&^p.bits)
		}
		return b
	}}
}

// probe is where a URL stands in a filter of any length.
type probe struct{ share, bits uint64 }

// probeOf leaves out the scheme and www., so that one search serves every form of a bare host.
func probeOf(u parser.URL) probe {
	key := parser.Equivalence{}.Key(u)
	afterScheme := strings.TrimPrefix(key[strings.IndexByte(key, ':')+1:], "//")
	hash := xxh3.HashString(strings.TrimPrefix(afterScheme, "www."))
	p := probe{share: hash >> 40}
	for range 6 {
		p.bits, hash = p.bits|1<<(hash&63), hash>>6
	}
	return p
}

func (p probe) place(words int) int { return int(p.share * uint64(words) >> 24) }

// Referrers yields, in the journal's order, the visits that link to u under any scheme,
// with or without www. A few other visits come too, so the caller must check each.
func Referrers(dir folder.Dir, u parser.URL) iter.Seq2[*journal.Visit, error] {
	return func(yield func(*journal.Visit, error) bool) {
		if err := referrers(dir, probeOf(u), yield); err != nil {
			yield(nil, err)
		}
	}
}

func referrers(dir folder.Dir, p probe, yield func(*journal.Visit, error) bool) error {
	entries, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer entries.Close()
	for r, err := range linkTable().rows(dir, entries) {
		if err != nil {
			return err
		}
		if r.word(p.place(r.words()))&p.bits != p.bits {
			continue
		}
		if e, err := entries.At(r.offset); err != nil || e.Visit != nil && !yield(e.Visit, nil) {
			return err
		}
	}
	return nil
}
