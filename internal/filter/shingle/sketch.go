package shingle

import "encoding/binary"

// A sketch is stored in the journal and in the index. All its numbers are little-endian.
//
//	  0  the signature of the page's content
//	152  how many of its words are telling: outside its links, and outside the template of the whole site
//	156  a hash of its site, with the flag set if the content is doubtful
//	160  a tally of the content
//	242  how many words the tally has, and how many of them are outside the template, in four bytes each
//	250  the label of its file name
//	254  signed
//	256  keys to index it under, in four bytes each: of the content's own phrases and of all its phrases in turn, and last the label of its title
//	288  a hash of the whole content but for its numbers
//
// The first layout has two samples of 64 before the keys, and serves only [Sketch.Refutes].
const (
	tellingWordsAt = bins / 2
	siteAt         = tellingWordsAt + 4
	tallyAt        = siteAt + 4
	wordsAt        = tallyAt + counters
	ownWordsAt     = wordsAt + 4
	nameAt         = ownWordsAt + 4
	layoutAt       = nameAt + 4
	keysAt         = layoutAt + 2
	titleAt        = wholeAt - 4
	wholeAt        = keysAt + 4*2*keysPerKind
	sketchSize     = wholeAt + 8

	// signed is above every level, so no sketch of the first layout has it.
	signed = 0xfffe

	keysPerKind = 4
	keys        = 2*keysPerKind + 2 // with the name and the whole
)

const (
	leastText = 20 // words
	leastKey  = 4  // words; a shorter phrase is on too many pages to find one by
	// mostAround is how many words of its own a page's menus may have, such as the titles of its neighbours.
	mostAround = 40
)

// Sketch stands for a page's content. It is nil for a page of only a few words.
type Sketch []byte

// A label is the hash of something that names a page, with the flag set if few pages of its site have that.
type label uint32

func (l label) equals(other label) bool { return l|flag == other|flag }

// singlesOut reports whether two pages have a name that hardly any others do.
func (l label) singlesOut(other label) bool { return l == other && l&flag != 0 }

// sketch takes a text whose phrases have been judged. newsAround is how many words outside its
// content are new to the site or, if it names no main part, are no template.
func (t *Text) sketch(site uint64, title, name label, newsAround int32) Sketch {
	if len(t.words) < leastText {
		return nil
	}
	s := make(Sketch, sketchSize)
	s.signature().set(t.content.words, t.content.numbers)
	t.putPhrases(s)
	// Markup can be wrong about a menu, and then a page's news lie there. That is likelier if it names no main part.
	allowed := float64(mostAround)
	if !t.content.hasMain {
		allowed = min(allowed, s.ownWords())
	}
	isDoubtful := float64(newsAround) > allowed+s.ownWords()/10
	s.put(siteAt, uint32(site&^flag|bit(isDoubtful)))
	s.put(nameAt, uint32(name))
	s.put(titleAt, uint32(title))
	binary.LittleEndian.PutUint16(s[layoutAt:], signed)
	return s
}

// putPhrases writes the tally, the counts, the keys and the hash of the whole.
func (t *Text) putPhrases(s Sketch) {
	var (
		ownKeys, allKeys      [keysPerKind]uint64
		recent                [1 << 10]uint16 // by which a repeated phrase counts once
		whole, previous       uint64
		end                   int32
		counted, own, telling int32
	)
	tally, links := s.tally(), t.linkWords()
	for j := range t.phrases {
		p := &t.phrases[j]
		length := p.end - end
		end = p.end
		if !p.isContent {
			continue
		}
		slot, tag := &recent[p.hash>>(64-10)], uint16(p.hash>>32)|1
		isFirst := int32(bit(*slot != tag))
		words := length * isFirst
		*slot = tag
		tally.add(uint32(p.hash>>32), t.weights.of(words))
		counted += words
		own += words * int32(bit(!p.isTemplate))
		telling += (length - links.take(t.words[end-length:end])) * isFirst * int32(bit(!p.isEverywhere))

		// A short phrase is joined to the one before it, and is a key only for want of a long one.
		isShort := bit(length < leastKey)
		hash := mix(p.hash+previous*3*isShort) >> (16 * isShort)
		i := hash % keysPerKind
		allKeys[i] = max(allKeys[i], hash)
		ownKeys[i] = max(ownKeys[i], hash*bit(!p.isTemplate))
		whole = (whole + p.hash) * prime
		previous = p.hash
	}
	tally.addNumbers(t.content.numbers, &t.weights)
	s.put(wordsAt, uint32(counted)+uint32(len(t.content.numbers)))
	s.put(ownWordsAt, uint32(own))
	s.put(tellingWordsAt, uint32(telling))
	for i := range keysPerKind { // their low halves, since the greatest of many hashes all begin alike
		s.put(keysAt+8*i, uint32(ownKeys[i]))
		s.put(keysAt+8*i+4, uint32(allKeys[i]))
	}
	binary.LittleEndian.PutUint64(s[wholeAt:], whole)
}

func (s Sketch) put(at int, n uint32) { binary.LittleEndian.PutUint32(s[at:], n) }

func (s Sketch) get(at int) uint32 { return binary.LittleEndian.Uint32(s[at:]) }

// key returns the i-th hash that a sketch is indexed under, or zero.
func (s Sketch) key(i int) uint64 {
	switch i {
	case keys - 1:
		return mix(s.whole())
	case keys - 2:
		return mix(uint64(s.name() | flag))
	}
	return mix(uint64(s.get(keysAt + 4*i)))
}

func (s Sketch) ownKey(i int) uint32 { return s.get(keysAt + 8*i) }

func (s Sketch) whole() uint64 { return binary.LittleEndian.Uint64(s[wholeAt:]) }

// isOld reports whether s has an earlier layout.
func (s Sketch) isOld() bool { return binary.LittleEndian.Uint16(s[layoutAt:]) != signed }

func (s Sketch) signature() *signature { return (*signature)(s) }

func (s Sketch) tally() *tally { return (*tally)(s[tallyAt:]) }

func (s Sketch) words() float64 { return float64(s.get(wordsAt)) }

func (s Sketch) ownWords() float64 { return float64(s.get(ownWordsAt)) }

func (s Sketch) tellingWords() float64 { return float64(s.get(tellingWordsAt)) }

func (s Sketch) title() label { return label(s.get(titleAt)) }

func (s Sketch) name() label { return label(s.get(nameAt)) }

func (s Sketch) site() uint32 { return s.get(siteAt) &^ flag }

// isDoubtful reports whether much that the page had to say lay outside its content.
func (s Sketch) isDoubtful() bool { return s.get(siteAt)&flag != 0 }
