// Package api is how one process asks about, and steers, a crawl in a folder.
//
// bbolt's lock keeps even readers out of a running crawl, so the crawl answers HTTP
// on a Unix socket in its folder. When none runs, the same handler is run in the
// asking process, on the state itself.
package api
