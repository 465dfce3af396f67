// Package journal is the append-only log of everything that happened in a crawl:
// each start, seed, visit and operator's command, in order. A crawl's state is what
// applying the entries gives. Visits carry their typed links, which makes the
// journal the edge store too; it outlives WARC files that are moved away.
//
// The file is a run of frames: the payload's length and its CRC-32C, each four bytes
// little-endian, then the payload, an [Entry] in the encoding of package codec. An
// entry is named by the offset of its frame.
package journal
