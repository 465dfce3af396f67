package shingle

import "encoding/binary"

// A sketch is stored in the journal and in the index. All its numbers are little-endian.
//
//	  0  the signature of the page's body
//	152  how many words the page has in rare phrases
//	156  a hash of the phrases outside its body
//	160  a tally of all its text
//	242  how many words the tally has, and how many the page has outside its template, in four bytes each
//	250  the label of its file name
//	254  signed
//	256  keys to index it under, in four bytes each: of the body's own phrases and of all its phrases in turn, and last the label of its title
//	288  a hash of the whole text but for its numbers
//
// The first layout has two samples of 64 before the keys, and serves only [Sketch.Refutes].
const (
	rareWordsAt = bins / 2
	frameAt     = rareWordsAt + 4
	tallyAt     = frameAt + 4
	wordsAt     = tallyAt + counters
	ownWordsAt  = wordsAt + 4
	nameAt      = ownWordsAt + 4
	layoutAt    = nameAt + 4
	keysAt      = layoutAt + 2
	titleAt     = wholeAt - 4
	wholeAt     = keysAt + 4*2*keysPerKind
	sketchSize  = wholeAt + 8

	// signed is above every level, so no sketch of the first layout has it.
	signed = 0xfffe

	keysPerKind = 4
	keys        = 2*keysPerKind + 2 // with the name and the whole
)

const (
	leastText = 20 // words
	leastKey  = 4  // words; a shorter phrase is on too many pages to find one by
)

// Sketch stands for a page's text. It is nil for a page of only a few words.
type Sketch []byte

// A label is the hash of something that names a page, with the flag set if few pages of its site have that.
type label uint32

func (l label) equals(other label) bool { return l|flag == other|flag }

func (l label) isRare() bool { return l&flag != 0 }

// singlesOut reports whether two pages have a name that hardly any others do.
func (l label) singlesOut(other label) bool { return l == other && l.isRare() }

func (t *Text) sketch(title, name label, ownWords, rareWords int32) Sketch {
	if len(t.words) < leastText {
		return nil
	}
	s := make(Sketch, sketchSize)
	body := t.body()
	s.signature().set(t.wordsOf(body))
	t.putPhrases(s, body)
	le := binary.LittleEndian
	le.PutUint32(s[ownWordsAt:], uint32(ownWords))
	le.PutUint32(s[rareWordsAt:], uint32(rareWords))
	le.PutUint32(s[nameAt:], uint32(name))
	le.PutUint16(s[layoutAt:], signed)
	le.PutUint32(s[titleAt:], uint32(title))
	return s
}

// putPhrases writes the tally, the keys and the hash of the whole.
func (t *Text) putPhrases(s Sketch, body span) {
	var (
		ownKeys, allKeys       [keysPerKind]uint64
		whole, frame, previous uint64
		start, counted         int32
	)
	tally := s.tally()
	for j := range t.phrases {
		p := &t.phrases[j]
		words := (p.end - start) * int32(bit(!p.isRepeat))
		tally.add(uint32(p.hash>>32), t.weights.of(words))
		counted += words
		hash := mix(p.hash + previous*3*bit(p.end-start < leastKey))
		i := hash % keysPerKind
		inBody := bit(body.has(j))
		allKeys[i] = max(allKeys[i], hash*inBody)
		ownKeys[i] = max(ownKeys[i], hash*inBody*bit(!p.isTemplate))
		frame += p.hash * (1 - inBody)
		whole = (whole + p.hash) * prime
		previous = p.hash
		start = p.end
	}
	tally.addNumbers(t.numbers, &t.weights)
	binary.LittleEndian.PutUint32(s[wordsAt:], uint32(counted)+uint32(len(t.numbers)))
	for i := range keysPerKind { // their low halves, since the greatest of many hashes all begin alike
		binary.LittleEndian.PutUint32(s[keysAt+8*i:], uint32(ownKeys[i]))
		binary.LittleEndian.PutUint32(s[keysAt+8*i+4:], uint32(allKeys[i]))
	}
	binary.LittleEndian.PutUint64(s[wholeAt:], whole)
	binary.LittleEndian.PutUint32(s[frameAt:], uint32(frame>>32))
}

// key returns the i-th hash that a sketch is indexed under, or zero.
func (s Sketch) key(i int) uint64 {
	switch i {
	case keys - 1:
		return mix(s.whole())
	case keys - 2:
		return mix(uint64(s.name() | flag))
	}
	return mix(uint64(binary.LittleEndian.Uint32(s[keysAt+4*i:])))
}

func (s Sketch) whole() uint64 { return binary.LittleEndian.Uint64(s[wholeAt:]) }

// isOld reports whether s has an earlier layout.
func (s Sketch) isOld() bool { return binary.LittleEndian.Uint16(s[layoutAt:]) != signed }

func (s Sketch) signature() *signature { return (*signature)(s) }

func (s Sketch) tally() *tally { return (*tally)(s[tallyAt:]) }

func (s Sketch) words() float64 { return float64(binary.LittleEndian.Uint32(s[wordsAt:])) }

func (s Sketch) ownWords() float64 { return float64(binary.LittleEndian.Uint32(s[ownWordsAt:])) }

func (s Sketch) rareWords() float64 { return float64(binary.LittleEndian.Uint32(s[rareWordsAt:])) }

func (s Sketch) title() label { return label(binary.LittleEndian.Uint32(s[titleAt:])) }

func (s Sketch) name() label { return label(binary.LittleEndian.Uint32(s[nameAt:])) }

func (s Sketch) frame() uint32 { return binary.LittleEndian.Uint32(s[frameAt:]) }
