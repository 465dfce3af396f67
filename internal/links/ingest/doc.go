// Package ingest fills a folder's journal from WARC files, WAT files and crawl
// folders, so that the graph commands and backlinks work on it as on a crawl.
//
// Workers take an input each and append its visits to the one journal. A checkpoint
// syncs the journal and then saves its length, with how far each input has been
// read, in state/imported. A later build cuts the journal to that length and goes on
// from there, so a kill neither loses a visit nor doubles one.
package ingest
