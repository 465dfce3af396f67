// Package warcscan reads WARC records from a stream. [Records] is for files that others
// wrote, and gets past damage: a broken gzip member, a wrong length, stray bytes or a
// cut-off end each cost only the records that they touch. [Strict] is for our own, and
// stops at the first of these.
//
// A file may be plain, one gzip member a record, or gzip as a whole. In the last
// form nothing can be found again after damage to the compression.
package warcscan
