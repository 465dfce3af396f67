// Package cluster makes several processes one crawl. NATS JetStream holds all that they
// share, orders it, replicates it and expires their leases; no worker talks to another.
//
// Follow one link. A page in one shard links to a URL in another, so the ledger puts an
// offer in its outbox. In its next round (round.go) the worker publishes that to the other
// shard's inbox, and then the page's visit to its own shard's log (ownership.go). The other
// shard's owner reads its inbox and queues the URL. If that owner dies, its lease expires
// (lease.go), and the worker that is now dealt the shard claims it, reads its snapshot
// (snapshot.go), log and inbox, and finds the URL queued.
//
// Invariants:
//
//  1. A shard's owner is whoever wrote last to its log. Each write expects the one before
//     it, so a former owner can write nothing.
//  2. A shard is claimed only if its owner has let it go or has no lease, and a worker
//     ends its requests before its lease does. So no host has two workers at once.
//  3. A visit reaches the log after its records are on disk and its offers are in the
//     inboxes. So whatever the log says is done needs no disk but the log's.
//  4. An inbox is read only after the broadcasts that came before it. So an offer never meets
//     older rules than it was made under.
//  5. The crawl ends only when every shard's owner has nothing to do at one and the same
//     place in the log, and so nothing is on its way.
package cluster
