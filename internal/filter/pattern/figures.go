package pattern

// counterStep is the most by which a count of visitors rises between two barren pages.
const counterStep = 4

// change is how a page's figures differ from those of the two pages before.
type change uint8

const (
	unchanged change = iota // or it has none
	changed
	counted
)

// Figures follows the figures of a site's pages, to tell data from a count of visitors.
type Figures struct {
	Last uint32 `cbor:"1,keyasint,omitempty"`
	// Before is the figures before those. A chain is crawled from both of its ends in turn.
	Before uint32 `cbor:"3,keyasint,omitempty"`
	// HasCounter is set once they have crept up on a page with new links. On other pages
	// alone they are as likely to be the numbers of products.
	HasCounter bool `cbor:"2,keyasint,omitempty"`
}

func (f *Figures) next(figures uint32, hasNewLinks bool) change {
	step := figures - f.Last
	isRecent := step == 0 || figures == f.Before
	f.Before, f.Last = f.Last, figures
	if figures == 0 || isRecent {
		return unchanged
	}
	f.HasCounter = f.HasCounter || step <= counterStep && hasNewLinks
	if f.HasCounter && step <= counterStep {
		return counted
	}
	return changed
}
