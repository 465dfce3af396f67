// Package sstable keeps sorted byte strings in a file that never changes, and finds
// any of them in a few reads, without loading an index first.
//
// The file is a run of blocks and then the offset of the last, in eight bytes. A
// block is its body's length and CRC-32C, four bytes each, then the body: a byte for
// its level, and its records, each behind a varint length, compressed with S2. Level
// 0 holds the strings. A record of a higher level is the first string under a block
// of the level below, then that block's offset. The last block is the root.
// Integers of fixed size are little-endian.
package sstable
