// Package audit recomputes, from the WARC records, what a crawl asked of the servers
// and whether it kept its rules.
//
// It shares no scheduling code with the crawler. The journal gives only what was
// promised at each time (promise.go) and where to look (gather.go). Requests are
// sorted on disk by host and time, and each host's are replayed against those promises
// and the robots.txt files in the archive (host.go, robots.go).
//
// A breach is reported only if the records prove it. Where they leave two readings,
// the one that allows the request is taken.
package audit
