package journal

// Trace is the little by which a barren page differs from the others of its site.
type Trace struct {
	Likeness Likeness `cbor:"1,keyasint,omitempty"`
	// HasOtherName is set if a line is new by words that are also in the page's URL.
	HasOtherName bool `cbor:"2,keyasint,omitempty"`
	// Figures hashes the numbers that could be data: no dates, tokens or echoes of the URL.
	// It moves by as much as the last of them does.
	Figures uint32 `cbor:"3,keyasint,omitempty"`
}

// Likeness is how near a page comes to earlier barren ones that have the same words.
type Likeness uint8

// The likenesses. The order of a page's lines does not count.
const (
	OtherWords Likeness = iota
	OtherNumbers
	OtherDates
	Same
)

// IsRoutine reports whether the link at this index has a text that does not name its target.
func (v *Visit) IsRoutine(link int) bool {
	return link >= 0 && link/8 < len(v.Routine) && v.Routine[link/8]>>(link%8)&1 != 0
}
