package shingle

// A template is the shingles that many pages of a site have. The zero value has none.
type template struct {
	// Filter is a Bloom filter of one hash. The few other shingles that it takes in are
	// left out of every page alike, which only thins the samples.
	Filter []byte `cbor:"1,keyasint,omitempty"`
	// Limit, unless it is zero, is as far as enough pages have been sampled to tell.
	Limit shingle `cbor:"2,keyasint,omitempty"`
}

const (
	bytesPerShingle = 8
	maxFilter       = 128 << 10 // bytes
)

func (t *template) has(s shingle) bool {
	at := s.among(8 * len(t.Filter))
	return len(t.Filter) > 0 && t.Filter[at/8]>>(at%8)&1 != 0
}

// among spreads shingles over so many slots. Those of a sample all begin alike.
func (s shingle) among(slots int) uint64 { return uint64(s) * prime >> 32 * uint64(slots) >> 32 }

// menuPages is how many pages must have some links for them to be a menu, however large their site.
const menuPages = 10

// templatePages returns how many of so many pages must have a text for it to be template: a
// tenth, and more of a few, where fewer would take a page's copies for it. Two pages alone
// cannot show that what they share is anything else.
func templatePages(pages int) int { return max(2, min(pages, max(3, pages/4), max(20, pages/10))) }
