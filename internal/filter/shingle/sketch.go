package shingle

import "encoding/binary"

// A sketch is a sample of a page's own shingles and one of its template's; some of its own
// phrases and some of all, chosen by hash, to index it under; and a hash of the whole
// text but for its numbers.
const (
	keysPerKind = 4
	keysAt      = 2 * sampleSize
	wholeAt     = keysAt + 4*2*keysPerKind
	sketchSize  = wholeAt + 8
	keys        = 2*keysPerKind + 1
)

const (
	leastText = 20 // words
	leastKey  = 4  // words; a shorter phrase is on too many pages to find one by
)

// Two pages are near-duplicates if three things hold, of which the first keeps short
// pages in a heavy template apart, and the second a page from a listing that quotes it.
const (
	// The page with less of its own has some shingles in the other, and loses no more than a
	// quarter of them. If what it loses is only a sentence, that may be a third.
	leastOwn = 4
	sentence = 16 // shingles
	// The other adds no more than two sentences, or than this share.
	mostAdded = 0.5
	// With their templates, they share this much of their shingles.
	leastShared = 0.5
)

// Sketch stands for a page's text. It is nil for a page of only a few words.
type Sketch []byte

func (t *Text) sketch() Sketch {
	if len(t.words) < leastText {
		return nil
	}
	own, template := &t.sets[0], &t.sets[1]
	clear(t.sets)
	var start int32
	for i, p := range t.phrases { // in runs of one kind
		if i+1 < len(t.phrases) && t.phrases[i+1].isTemplate == p.isTemplate {
			continue
		}
		if p.isTemplate {
			template.addShingles(t.words[start:p.end])
		} else {
			own.addShingles(t.words[start:p.end])
		}
		start = p.end
	}
	return t.appendKeys(template.appendSample(own.appendSample(make(Sketch, 0, sketchSize))))
}

func (t *Text) appendKeys(s Sketch) Sketch {
	var (
		ownKeys, allKeys [keysPerKind]uint64
		whole, previous  uint64
		start            int32
	)
	for _, p := range t.phrases {
		hash := mix(p.hash + previous*3*bit(p.end-start < leastKey))
		i := hash % keysPerKind
		allKeys[i] = max(allKeys[i], hash)
		if !p.isTemplate {
			ownKeys[i] = max(ownKeys[i], hash)
		}
		whole = (whole + p.hash) * prime
		previous = p.hash
		start = p.end
	}
	for i := range keysPerKind { // their low halves, since the greatest of many hashes all begin alike
		s = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(s, uint32(ownKeys[i])), uint32(allKeys[i]))
	}
	return binary.LittleEndian.AppendUint64(s, whole)
}

// key returns the i-th hash that a sketch is indexed under, or zero.
func (s Sketch) key(i int) uint64 {
	if i == keys-1 {
		return mix(binary.LittleEndian.Uint64(s[wholeAt:]))
	}
	return mix(uint64(binary.LittleEndian.Uint32(s[keysAt+4*i:])))
}

// samples are the two of one page.
type samples struct{ own, template sample }

func (s Sketch) samples() samples { return samples{readSample(s), readSample(s[sampleSize:])} }

// nearness is above zero for near-duplicates, and greater the nearer they are.
//
// What counts as template grows as a site is crawled, and differs between sites. So one
// page's own shingles are sought in both samples of the other.
func (s Sketch) nearness(other Sketch) float64 {
	if s.key(keys-1) == other.key(keys-1) {
		return 2
	}
	less, more := s.samples(), other.samples()
	if less.own.size() > more.own.size() {
		less, more = more, less
	}
	held := less.own.within(&more, more.own.limit())
	if held.kept < leastOwn || held.kept < 2*held.lost || held.kept < 3*held.lost && held.lost*held.each > sentence {
		return 0
	}
	// A shingle past the limit of the template's sample may be in it all the same. Only where
	// that leaves too few to judge by are such shingles taken as lost.
	added := more.own.within(&less, min(less.own.limit(), less.template.limit()))
	if added.kept+added.lost < sampled/4 {
		added = more.own.within(&less, less.own.limit())
	}
	if added.lost*added.each > max(2*sentence, mostAdded*less.own.size()) {
		return 0
	}
	if shared := resemblance(&less, &more); shared >= leastShared {
		return shared
	}
	return 0
}

// resemblance estimates the Jaccard similarity of two whole texts.
func resemblance(a, b *samples) float64 {
	limit := min(a.own.limit(), a.template.limit(), b.own.limit(), b.template.limit())
	var both, one float64
	for _, o := range []overlap{a.own.within(b, limit), a.template.within(b, limit), b.own.within(a, limit), b.template.within(a, limit)} {
		both, one = both+o.kept/2, one+o.lost
	}
	return both / (both + one)
}
