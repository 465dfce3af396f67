// Package mirrortest serves files as Common Crawl's server does on a bad day, and lays
// out releases and columnar indexes to be served. It is for tests.
package mirrortest
