// Package download is the one client for Common Crawl's servers and their mirrors. It
// paces its requests, caches what it has read, resumes by Range, waits out outages and
// stops at a 403. A local path is accepted wherever a URL is.
package download
