// Package htmlscan splits HTML into text and tags exactly as x/net/html's tokenizer does,
// but without allocating. It knows nothing of links.
//
// A [Scanner] reads one tag at a time. A [Skimmer] lets it pass over the text and the tags
// that its caller has no use for, which are most of a page. A [Set] finds bytes of a kind.
// The last two have vector code for processors with AVX2, and a portable twin. Fuzz tests
// hold each to its twin, and the scanner to the tokenizer.
package htmlscan
