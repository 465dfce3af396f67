// Package shingle fingerprints a page's visible text, to tell whether it changed,
// whether it says anything that its site has not said, and which page it nearly repeats.
//
// Text is cut into words, and words into phrases of about eight. A [Memory] counts the
// pages of each site that held each phrase, and those that it has never seen are the page's yield.
//
// A [Sketch] holds a sample of a page's shingles, which are its runs of three words. An [Index]
// learns from the sketches which shingles are a site's template, and finds the pages that share the rest.
package shingle
