// Package ledger is a crawl's state and the rules that change it. It makes no
// requests, starts no goroutines and reads no clock.
//
// The state is in parts, each of which owns its rows and knows nothing of the [Ledger]:
// the frontier, and the packages under filter and schedule. A part returns what
// follows from a change, and the Ledger acts on it.
//
// Follow one URL. A link offers it to [Discovery] (follow.go, offer.go); if it is new and
// the rules admit it (rules.go), it is queued (queue.go). When its host has a turn, the
// [Planner] checks it against robots.txt and hands it out as a [Job] (plan.go). The visit
// comes back to [Ledger.Store], which has the [Log] append its records to the WARC file and
// its entry to the journal, and then applies the entry (apply.go, visit.go): the URL is done,
// its host must wait, and its own links are offered. A [View] answers questions about it.
//
// Invariants:
//
//  1. The journal refers only to WARC bytes written before it, and bbolt only to
//     journal and WARC bytes that have been synced.
//  2. A page is done only in the transaction that admits its links.
//  3. What is known of URLs and hosts changes only by an entry. One function applies them,
//     takes its time and config from them, and never changes one. So replaying the journal
//     gives that state again. (Planning may move a URL to a later band without an entry,
//     which the next plan would do again.)
//  4. A host's next request is planned only after its last one is in the journal. So
//     a kill repeats only the requests that were in flight.
//
// One goroutine uses a ledger, except where a method says otherwise.
package ledger
