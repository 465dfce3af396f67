// Package trap recognises URL spaces that never end: by the look of one URL, and by
// how little the pages of a pattern yield.
package trap
