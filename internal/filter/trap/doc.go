// Package trap recognises URL spaces that never end. A [Guard] puts each URL to a list
// of rules, one a file: the look of the URL, the hosts that a site sprouts, and what
// its answers have taught of its patterns. It remembers what it keeps out, to give it back. It also holds each site to a budget.
package trap
