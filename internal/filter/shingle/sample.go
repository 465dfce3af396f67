package shingle

import "math"

// A shingle is the hash of three words in a row. Its two low bits say where they stand.
type shingle uint32

const (
	inProse = iota // of the content
	inLinks        // of the content, with two of its words at least
	inMenus        // and outside their links
	places

	placeBits = 0b11
	none      = shingle(math.MaxUint32) // which is in no place
)

func (s shingle) place() shingle { return s & placeBits }

// words is the same for a shingle in the content's prose and in its links.
func (s shingle) words() shingle { return s &^ inLinks }

// A shingler turns a stream of words into shingles.
type shingler struct {
	shingles []shingle // of which the first two have too few words
	window   uint64    // the last three words
	linked   uint64    // a bit for each word that was in a link, the last one lowest
	// figures is the last dozen numbers of a run of them. A table of a few digits has every three in a row.
	figures uint64
	hash    uint64 // of all the words
}

// add takes a phrase. numbers are what its numbers stand for, and it returns those that are left.
func (s *shingler) add(words, numbers []uint64, isLink bool) []uint64 {
	window, linked, figures, hash := s.window, s.linked, s.figures, s.hash
	for _, word := range words {
		if word&^flag == number {
			word, numbers = numbers[0], numbers[1:]
			figures = figures<<5 + word>>1
		} else {
			figures = 0
		}
		window = window<<22 + word>>1 // which shifts the fourth word out
		linked = linked<<1 | bit(isLink)
		mixed := mix(window + figures)
		hash = hash*otherPrime + mixed
		s.shingles = append(s.shingles, shingle(mixed>>32)&^placeBits|shingle(linked>>1&(linked|linked>>2)&inLinks))
	}
	s.window, s.linked, s.figures, s.hash = window, linked, figures, hash
	return numbers
}

// whole returns the shingles that have three words.
func (s *shingler) whole() []shingle { return s.shingles[min(2, len(s.shingles)):] }

// cutShingles returns all of a text's shingles but those of its menus' links, which name other pages.
func (t *Text) cutShingles() []shingle {
	content, menus := &t.shinglers[0], &t.shinglers[1]
	*content, *menus = shingler{shingles: content.shingles[:0]}, shingler{shingles: menus.shingles[:0]}
	links, numbers := t.linkPhrases(), t.numbers
	var start int32
	for i := range t.phrases {
		p := &t.phrases[i]
		words := t.words[start:p.end]
		start = p.end
		switch isLink := links.take(p); {
		case p.isContent:
			numbers = content.add(words, numbers, isLink)
		case isLink:
			for _, word := range words {
				numbers = numbers[bit(word&^flag == number):]
			}
		default:
			numbers = menus.add(words, numbers, false)
		}
	}
	all := content.whole()
	for _, s := range menus.whole() {
		all = append(all, s|inMenus)
	}
	return all
}

// A sample has up to usualSample shingles, which measure a similarity to within about 0.02. That of
// a page that is mostly template is larger, so that some 256 are of its own text.
const usualSample, ownSample, largestSample = 384, 256, 1024

// sampleSize takes how many words a page's content has, and how many of them are not yet known for template.
func sampleSize(words, own int) int {
	return min(max(usualSample, ownSample*words/max(own, 1)), largestSample)
}

// A sampler picks the least shingles of a text (Broder, 1997). Shingles are spread evenly, so
// one that is put at the slot that its value points to is nearly in order already.
type sampler struct {
	slots [(spread+1)*largestSample + 1]shingle
}

// spread is how many slots a sampler spreads shingles over, for each that it is to keep.
const spread = 2

// sample returns up to size shingles in order and without repeats: all that the text has up to limit.
func (s *sampler) sample(all []shingle, size int) (least []shingle, limit shingle) {
	size = min(size, len(all))
	expected, enough := uint64(size+size/8+1), size*3/4
	for reach := expected << 32 / uint64(max(len(all), 1)); ; reach *= 2 { // more than once if the text repeats itself
		limit = shingle(min(reach, math.MaxUint32)) | placeBits
		least = s.sort(all, limit, size)
		if len(least) > size {
			return least[:size], least[size-1] | inLinks
		}
		if len(least) >= enough || limit == none {
			return least, limit
		}
	}
}

// sort returns the shingles up to limit or, if they are many, the least of them and more than size.
func (s *sampler) sort(all []shingle, limit shingle, size int) []shingle {
	slots := s.slots[:(spread+1)*size+1]
	for i := range slots {
		slots[i] = none
	}
	scale := uint64(spread*size) << 32 / (uint64(limit) + 1)
	for _, next := range all {
		if next > limit {
			continue
		}
		for i := uint64(next) * scale >> 32; next != none && i < uint64(len(slots)) && slots[i] != next; i++ {
			slots[i], next = min(slots[i], next), max(slots[i], next)
		}
	}
	var kept uint64
	last := none
	for _, next := range slots {
		slots[kept] = next
		kept += bit(next != none) & bit(next.words() != last.words())
		last = next
	}
	return slots[:kept]
}
