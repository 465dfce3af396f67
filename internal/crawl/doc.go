// Package crawl runs a crawl. It is the one package that knows every stage.
//
// One goroutine, the loop (loop.go), owns the ledger and the gate. It hands each
// turn to a worker (worker.go), which resolves a name or carries a page from request
// to compressed records (visit.go), and it stores what comes back. Checkpoints are
// committed beside it. When nothing is left, the outputs are written (outputs.go).
package crawl
