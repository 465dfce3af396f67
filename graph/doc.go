// Package graph builds link graphs from a crawl's edge store.
package graph
