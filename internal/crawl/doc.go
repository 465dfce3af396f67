// Package crawl runs a crawl. It is the one package that knows every stage.
//
// One goroutine, the loop (loop.go), owns the ledger and the gate. It hands each
// turn (turn.go) to a worker of package visit, and stores what comes back. Checkpoints are
// committed beside it (checkpoint.go), and a [Coordinator] keeps it in step with any other
// processes. When nothing is left, the outputs are written (package outputs).
package crawl
