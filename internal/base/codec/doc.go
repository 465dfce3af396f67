// Package codec is the one encoding of everything under state/: CBOR, with struct
// fields numbered by their tags. A field may be added, but a number is never reused.
package codec
