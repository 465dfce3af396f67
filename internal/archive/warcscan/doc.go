// Package warcscan reads WARC files that others wrote, from a stream, and gets past
// damage: a broken gzip member, a wrong length, stray bytes or a cut-off end each
// cost only the records that they touch. gowarc, which checks our own files, stops
// at the first of these.
//
// A file may be plain, one gzip member a record, or gzip as a whole. In the last
// form nothing can be found again after damage to the compression.
package warcscan
