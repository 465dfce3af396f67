// Package atomicfile replaces files so that a reader, or a crash, finds either the
// whole old file or the whole new one.
package atomicfile
