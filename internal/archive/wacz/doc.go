// Package wacz packs a crawl's WARC files into one WACZ 1.1.1 file, for ReplayWeb.page
// and the other Webrecorder tools.
//
// The index and the page lists are made from the records as they are packed. So a crawl
// that is running, was killed, or has lost its state is packed like any other.
package wacz
