// Package pagetext turns a stored page into plain text, and names its language. The main
// content is found by go-readability and the language by whatlanggo. No crawl calls it.
package pagetext
