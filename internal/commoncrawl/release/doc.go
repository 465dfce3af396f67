// Package release finds and reads graphs in Common Crawl's layout, wherever they
// are: on Common Crawl's servers, on a mirror, in local files or in a crawl folder.
// It owns that layout, its line formats and its rules for names.
package release
