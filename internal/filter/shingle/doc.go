// Package shingle fingerprints a page's visible text, to tell whether it changed,
// whether it says anything that its site has not said, and which page it nearly repeats.
//
// Text is cut into words, and words into phrases of about eight. A [Memory] counts the
// pages of each site that held each phrase. Phrases it has never seen are the page's
// yield, and those it has seen often are the site's template. A [Sketch] stands for
// the page's content, which is what its markup does not call a menu. It holds a signature,
// which measures how much two contents share, and a tally, which measures small edits.
// An [Index] finds the earlier sketch that a new one repeats.
package shingle
