// Package quality holds only tests. They crawl simulated sites whose true answers are
// known, on a virtual clock, and judge what the crawler chose to fetch. `make bench` runs
// them at a larger size and prints their tables. They are left out under the race
// detector, which makes them five times slower; CI runs them through `make bench`.
package quality
