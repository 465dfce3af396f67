// Package warctest makes WARC and WAT records as other programs write them, for tests
// and benchmarks.
package warctest
