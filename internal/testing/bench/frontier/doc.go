// Package frontier measures the frontier alone, with up to a hundred million URLs.
// It holds only benchmarks.
package frontier
