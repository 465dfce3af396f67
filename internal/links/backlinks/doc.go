// Package backlinks answers "who links here" from an index of a folder's journal.
//
// The index is a chain of segments in state/backlinks, each a sorted table that
// covers one stretch of the journal and never changes. Opening the index adds a
// segment for what the journal has gained, and merges neighbours of like size, so
// there are few. It needs only a lock of its own, and so works beside a crawl.
//
// Nothing is deleted when a page is visited again. A link is reported only if its
// newest sighting belongs to the visit that last set its page's links.
package backlinks
