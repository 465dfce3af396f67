// Package archive owns WARC files and their CDXJ index: composing records,
// appending and sealing files, reading them back, and checking them.
//
// A visit is a request record, a response or revisit record if there was an answer,
// and a metadata record with the outcome. Each is a gzip member of its own. They are
// composed and compressed by whoever fetched them, and appended in one write.
package archive
