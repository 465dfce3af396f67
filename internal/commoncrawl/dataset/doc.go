// Package dataset writes a graph's nodes as 28 Parquet shards and a dataset card.
//
// The work folder makes a run resumable. Each source (the ranks, the degrees, each
// index file) becomes one sorted file of facts there, with the shard's number in
// front of each fact, and a shard is the merge of its stretch of all those files.
// Every file appears by a rename and depends only on the sources, so what exists is
// done, and a resumed run writes the same bytes as an unbroken one.
package dataset
