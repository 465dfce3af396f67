// Package api is how one process asks about, and steers, a crawl in a folder.
//
// bbolt's lock keeps even readers out of a running crawl, so the crawl answers on a
// Unix socket in its folder (socket.go). A [Client] asks there or, when none runs,
// opens the state and answers the same question itself (client.go). Each question has
// a file, with the types that are its JSON.
package api
