// Package crawl measures whole crawls by the real program, against servers on
// loopback addresses that count what they are asked. It holds only benchmarks.
package crawl
