package ledger

import "github.com/sidecrawl/sidecrawl/frontier"

// The bands that come before any order's own.
const (
	urgentBand = iota // robots.txt redirects, and what an operator has boosted
	assetBand
	firstBand
)

// band places a queued URL: lower goes first, within its host and between hosts.
func (l *Ledger) band(_ frontier.Item, label frontier.Label) uint8 {
	switch {
	case label.Boosted:
		return urgentBand
	case label.Hop == AssetHop:
		return assetBand
	}
	return firstBand + min(label.Hop, 100)
}
