// Package audit benchmarks the commands that read a large archive.
package audit
