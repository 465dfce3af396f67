// Package revisit chooses and orders the pages of a refresh pass.
package revisit
