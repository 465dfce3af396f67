// Package trap recognises URL spaces that never end. A [Guard] puts each URL to a list
// of rules, one a file: the look of the URL, the hosts that a site sprouts, and how
// little the pages of a pattern yield. It also holds each site to a budget.
package trap
