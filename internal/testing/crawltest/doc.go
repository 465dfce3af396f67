// Package crawltest crawls a simulated web in memory, for tests. Inside
// [testing/synctest.Test] the delays take no real time.
package crawltest
