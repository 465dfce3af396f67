package shingle

import "encoding/binary"

// A sketch is stored in the journal and in the index. All its numbers are little-endian.
//
//	 0  a hash of the page's site
//	 8  a hash of its content
//	16  a hash of all its words but for the numbers
//	24  the label of its title
//	28  the label of its file name
//	32  how many words its content has
//	36  the limit of its sample
//	40  how many shingles that has, in two bytes
//	42  the sample, in four bytes each
//
// So none has the size of the first layout, which serves only [Sketch.Refutes].
const (
	siteAt    = 0
	contentAt = 8
	wordingAt = 16
	titleAt   = 24
	nameAt    = 28
	wordsAt   = 32
	limitAt   = 36
	sizeAt    = 40
	sampleAt  = 42
)

const leastText = 20 // words

// Sketch stands for a page's text. It is nil for a page of only a few words.
type Sketch []byte

// A label is the hash of something that names a page, with the flag set if few pages of its site have that.
type label uint32

func (l label) equals(other label) bool { return l|flag == other|flag }

func (l label) isRare() bool { return l&flag != 0 }

// singlesOut reports whether two pages have a name that hardly any others do.
func (l label) singlesOut(other label) bool { return l == other && l.isRare() }

// sketch takes how many words of the content are in phrases that its site has shown again and again.
func (t *Text) sketch(site uint64, title, name label, familiar int) Sketch {
	if len(t.words) < leastText {
		return nil
	}
	all, content := t.cutShingles(), &t.shinglers[0]
	words := len(content.shingles)
	sample, limit := t.sampler.sample(all, sampleSize(words, words-familiar))
	le := binary.LittleEndian
	s := make(Sketch, sampleAt+4*len(sample))
	le.PutUint64(s[siteAt:], site)
	le.PutUint64(s[contentAt:], content.hash)
	le.PutUint64(s[wordingAt:], t.wording)
	le.PutUint32(s[titleAt:], uint32(title))
	le.PutUint32(s[nameAt:], uint32(name))
	le.PutUint32(s[wordsAt:], uint32(words))
	le.PutUint32(s[limitAt:], uint32(limit))
	le.PutUint16(s[sizeAt:], uint16(len(sample)))
	for i, next := range sample {
		le.PutUint32(s[sampleAt+4*i:], uint32(next))
	}
	return s
}

// isCurrent reports whether s has this layout.
func (s Sketch) isCurrent() bool { return len(s) >= sampleAt && len(s) == sampleAt+4*s.size() }

// sketchAtStart returns the sketch that some bytes begin with, or nil.
func sketchAtStart(b []byte) Sketch {
	if len(b) < sampleAt || len(b) < sampleAt+4*Sketch(b).size() {
		return nil
	}
	return b[:sampleAt+4*Sketch(b).size()]
}

func (s Sketch) site() uint64 { return binary.LittleEndian.Uint64(s[siteAt:]) }

func (s Sketch) content() uint64 { return binary.LittleEndian.Uint64(s[contentAt:]) }

func (s Sketch) wording() uint64 { return binary.LittleEndian.Uint64(s[wordingAt:]) }

func (s Sketch) title() label { return label(binary.LittleEndian.Uint32(s[titleAt:])) }

func (s Sketch) name() label { return label(binary.LittleEndian.Uint32(s[nameAt:])) }

func (s Sketch) words() float64 { return float64(binary.LittleEndian.Uint32(s[wordsAt:])) }

func (s Sketch) limit() shingle { return shingle(binary.LittleEndian.Uint32(s[limitAt:])) }

func (s Sketch) size() int { return int(binary.LittleEndian.Uint16(s[sizeAt:])) }

// at returns the i-th shingle of the sample, and none past its end.
func (s Sketch) at(i int) shingle {
	if rest := s[min(sampleAt+4*i, len(s)):]; len(rest) >= 4 {
		return shingle(binary.LittleEndian.Uint32(rest))
	}
	return none
}

const (
	bands = 8
	keys  = bands + 2
)

// keys returns the hashes that a page is found by, of which some may be zero. Most are a pair of
// its own shingles, each the least of a sixteenth of them: two pages that share nine tenths
// of those have a key in common, and two that share a few common words have none.
func (s Sketch) keys(of *template) (all [keys]uint64) {
	var least [2 * bands]shingle
	for i, empty := 0, len(least); i < s.size() && empty > 0; i++ {
		next := s.at(i)
		if bin := &least[next>>2%(2*bands)]; *bin == 0 && next.place() != inMenus && !of.has(next) {
			*bin = next | placeBits
			empty--
		}
	}
	for i := range bands {
		all[i] = uint64(least[2*i])<<32 | uint64(least[2*i+1])
	}
	all[bands] = s.wording()
	if s.title().isRare() {
		all[bands+1] = mix(uint64(s.title()))
	}
	return all
}
