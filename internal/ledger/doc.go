// Package ledger is a crawl's state and the rules that change it. It makes no
// requests, starts no goroutines and reads no clock.
//
// Follow one URL. A link offers it (offer.go); if it is new and in scope, it is
// queued. When its host has a turn, [Ledger.Plan] checks it against robots.txt and
// hands it out as a job (plan.go). The visit comes back to [Ledger.Store], which
// appends its records to the WARC file and its entry to the journal, and then applies
// the entry (apply.go, visit.go): the URL is done, its host must wait (host.go), and
// its own links are offered.
//
// Invariants:
//
//  1. The journal refers only to WARC bytes written before it, and bbolt only to
//     journal and WARC bytes that have been synced.
//  2. A page is done only in the transaction that admits its links.
//  3. Every change of state is an entry, applied by one function that takes its time
//     and config from entries. So replaying the journal gives the state again.
//  4. A host's next request is planned only after its last one is in the journal. So
//     a kill repeats only the requests that were in flight.
//
// One goroutine uses a ledger, except where a method says otherwise.
package ledger
