// Package limits gives the real program input far past the limits of docs/operating.md,
// under a cap on memory and processor time, and checks that it says what it left out.
package limits
