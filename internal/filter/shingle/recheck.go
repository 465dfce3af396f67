package shingle

// Refutes reports whether a page that the first release marked as a near-duplicate of
// another is none by today's rules. Its marks are often wrong on short pages.
func (s Sketch) Refutes(original Sketch) bool {
	isOldMark := len(s) == sketchSize && len(original) == sketchSize && !s.hasTally()
	return isOldMark && s.nearness(original) == 0
}
