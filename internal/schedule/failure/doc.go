// Package failure decides whose fault a failure is, and so what follows from it.
//
//   - Ours: the resolver, the route, the proxy, ports, open files or the clock. It counts
//     against no host and no URL. The crawl waits, and probes with its own work.
//   - Theirs, for now: the host or URL is tried a few times and then rests, still owed. It
//     is given up only when it has failed over several runs and days.
//   - Theirs, for good: the URL is settled, until an operator asks for a retry.
//
// Whether a request that got no answer is ours takes evidence from other hosts. [Outage]
// weighs that while the crawl runs, and its finding is stored with the visit. So [Classify]
// needs nothing but the visit, and gives the same class whenever the journal is replayed.
//
// Nothing here does I/O or reads a clock.
package failure
