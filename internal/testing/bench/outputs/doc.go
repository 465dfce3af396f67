// Package outputs measures what the end of a short run costs on a large crawl.
package outputs
