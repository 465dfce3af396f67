package journal

// Trace is the little by which a barren page differs from the others of its site.
type Trace struct {
	// HasOtherNumbers is set if an earlier page has the same words, but none the same numbers too.
	HasOtherNumbers bool `cbor:"1,keyasint,omitempty"`
	// HasOtherName is set if a line is new by words that are also in the page's URL.
	HasOtherName bool `cbor:"2,keyasint,omitempty"`
	// Figures sums the numbers that could be data: no dates, tokens or echoes of the URL.
	Figures uint32 `cbor:"3,keyasint,omitempty"`
}

// IsRoutine reports whether the link at this index has a text that does not name its target.
func (v *Visit) IsRoutine(link int) bool {
	return link >= 0 && link/8 < len(v.Routine) && v.Routine[link/8]>>(link%8)&1 != 0
}
