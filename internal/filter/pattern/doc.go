// Package pattern learns, for one site, which of its URLs are only views of other pages or
// parts of a trap. It follows DustBuster (Bar-Yossef, Keidar and Schonfeld, 2007) in learning
// from the site's own answers, and knows nothing of any product.
//
// A URL has a few patterns (shape.go), and may be a respelling of another (rewrite.go). Each
// answer is content or a reason for doubt (answer.go), which a [Site] adds to the [Evidence]
// of the URL's patterns (site.go) and then judges other URLs by (judge.go).
//
// So that no content is lost:
//
//  1. A link with words of its own, on a page with something new, is never kept back by a pattern.
//  2. A page that leads to content counts as content.
//  3. A URL in doubt waits behind all others, and a closed pattern is still sampled.
//  4. One page of content reopens all of its patterns.
//  5. No pattern is the whole site, and a wide one closes only on the evidence of several narrow ones.
package pattern
