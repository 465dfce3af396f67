// Package export measures the listing of a large crawl, and the export of real pages.
package export
