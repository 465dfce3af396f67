// Package simweb is a simulated web for the demo, the tests and the benchmarks.
//
// A [Web] holds sites and logs every request from the server's side. It can be
// reached in memory, which works on the virtual clock of testing/synctest, or on
// loopback through a proxy and a name server of its own. Either way it resolves only
// its own names, so nothing leaves the machine. [Generate] fills one with a
// deterministic graph whose true answers are known, and [Web.GenerateReal] with one
// that has the proportions of the real web.
package simweb
