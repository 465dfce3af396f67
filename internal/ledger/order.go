package ledger

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// The bands of the queue for first visits. Every order maps to the same range.
const (
	urgentBand = 0 // robots.txt redirects, and what an operator has boosted
	assetBand  = 1
	firstBand  = 2
	orderBands = 200
	// DemotedBand holds suspects of a trap, and stands for the whole of a mirror.
	DemotedBand = 250
)

// score is what a label's Score holds: in six bits, how many pages link to the URL; in
// nine, its priority under an order that has one; and whether it is a suspect, as
// package trap means it. Only a rank is kept up after the first visit.
type score struct {
	inDegree  uint16
	priority  uint16
	isSuspect bool
}

const (
	maxInDegree = 63
	maxPriority = 511
)

func scoreOf(label frontier.Label) score {
	return score{label.Score & maxInDegree, label.Score >> 6 & maxPriority, label.Score>>15 != 0}
}

func (s score) pack() uint16 {
	packed := s.inDegree | s.priority<<6
	if s.isSuspect {
		packed |= 1 << 15
	}
	return packed
}

// band places a waiting URL: lower goes first, within its host and between hosts.
func (l *Ledger) band(item frontier.Item, label frontier.Label) uint8 {
	switch {
	case label.Boosted:
		return urgentBand
	case label.Hop == AssetHop:
		return assetBand
	}
	const last = orderBands - 1
	switch s := scoreOf(label); l.rules.Discovery.Order {
	case "depth-first":
		return firstBand + last - min(label.Hop, last)
	case "random":
		return firstBand + uint8(xxh3.HashStringSeed(store.Key(item.Key), uint64(l.rules.Discovery.RandomSeed))%orderBands)
	case "in-degree":
		if label.Hop == 0 { // nothing has had the chance to link to a seed
			return firstBand
		}
		return firstBand + uint8(maxInDegree-s.inDegree)
	case "pagerank", "best-first":
		return firstBand + uint8(int(maxPriority-s.priority)*orderBands/(maxPriority+1))
	}
	return firstBand + min(label.Hop, last)
}

// rescore adds what an offer says of a URL to its score.
func (l *Ledger) rescore(label frontier.Label, key uint64, o *offer) score {
	s := scoreOf(label)
	s.isSuspect = o.IsSuspect && (s.isSuspect || label.State == frontier.Unknown)
	if o.IsVote {
		s.inDegree = min(s.inDegree+1, maxInDegree)
	}
	switch l.rules.Discovery.Order {
	case "pagerank":
		if o.Rank > 0 && (o.IsVote || o.Hop == 0 || s.priority == 0) {
			s.priority = rankPriority(rankOf(s.priority)+o.Rank+l.bonus(s, o), key+uint64(o.source))
		}
	case "best-first":
		s.priority = max(s.priority, l.promise(o.URL, o.Cue))
	}
	return s
}

// The pagerank order is OPIC: a seed starts with its PageRank in the release, and a page
// hands most of what it gathers on to its links. A priority is that rank in twelfths of
// an octave, from 1 down to 2^-42.
const (
	damping     = 0.85
	listedRank  = 1e-4 // of a seed that has no PageRank
	rankOctaves = 12
)

func rankOf(priority uint16) float64 {
	if priority == 0 {
		return 0
	}
	return math.Exp2((float64(priority) - maxPriority) / rankOctaves)
}

// rankPriority rounds up or down by a hash, so that many small gifts still add up.
func rankPriority(rank float64, chance uint64) uint16 {
	dither := float64(chance*0x9e3779b97f4a7c15>>11) / (1 << 53)
	return uint16(min(max(maxPriority+rankOctaves*math.Log2(rank)+dither, 1), maxPriority))
}

// bonus is the rank that does not come along links. Without a release to say where the
// random surfer lands, every URL starts with the same share. A link from another site brings
// that share again, for the unseen pages there that will link to it too.
func (l *Ledger) bonus(s score, o *offer) (rank float64) {
	if l.totals.Release != "" {
		return 0
	}
	if s.priority == 0 {
		rank += (1 - damping) * listedRank
	}
	if o.From != 0 {
		rank += (1 - damping) * listedRank
	}
	return rank
}

// circulate gives a new page's rank to those of its links that have been visited; its
// offers give it to the rest. A visited page passes on what it has gathered each time its
// rank doubles, so its links are read again only a few times however many lead to it.
func (l *Ledger) circulate(v *journal.Visit, label frontier.Label) {
	if l.rules.Discovery.Order != "pagerank" {
		return
	}
	type gift struct {
		from    *journal.Visit
		perLink float64
	}
	for gifts := []gift{{v, l.rankPerLink(v, scoreOf(label))}}; len(gifts) > 0; gifts = gifts[1:] {
		g := gifts[0]
		for i := range g.from.Links {
			o, refusal := l.step(g.from, 0, &g.from.Links[i])
			if refusal.Rule != "" || o.Hop == AssetHop {
				continue
			}
			item := frontier.Item{URL: o.URL, Key: l.Key(o.URL), Note: o.pack()}
			old := l.frontier.Label(item.Key)
			isVisited := old.State == frontier.Done || old.State == frontier.Due
			if !isVisited && (old.State != frontier.Queued || g.from == v) {
				continue
			}
			s, label := scoreOf(old), old
			before := s.priority
			s.priority = max(before, rankPriority(rankOf(before)+g.perLink, item.Key+uint64(l.totals.Applied)))
			label.Score = s.pack()
			switch {
			case label == old:
			case !isVisited && l.band(item, label) < l.band(item, old):
				l.push(item, label, 0)
			default:
				l.frontier.Relabel(item, label, 0)
			}
			if isVisited && s.priority/rankOctaves > before/rankOctaves {
				if page, ok := l.Page(o.URL); ok && page.Answered != 0 {
					from := l.Visit(page.Answered)
					whole := func(p uint16) score { return score{priority: p - p%rankOctaves} }
					gifts = append(gifts, gift{from, l.rankPerLink(from, whole(s.priority)) - l.rankPerLink(from, whole(before))})
				}
			}
		}
	}
}

// Score describes a URL's label for people.
type Score struct {
	InDegree int     `json:"in_degree"`         // pages that linked to it before its first visit, up to 63
	Rank     float64 `json:"rank,omitempty"`    // under the pagerank order
	Promise  float64 `json:"promise,omitempty"` // under best-first, the chance that it is on the topic
	Suspect  bool    `json:"suspect,omitempty"` // only pages with nothing new link to it
	Band     int     `json:"band"`              // lower goes first
}

// Score returns the score in the label of the URL under key.
func (l *Ledger) Score(key uint64, label frontier.Label) Score {
	s := scoreOf(label)
	described := Score{InDegree: int(s.inDegree), Suspect: s.isSuspect, Band: int(l.band(frontier.Item{Key: key}, label))}
	switch l.rules.Discovery.Order {
	case "pagerank":
		described.Rank = rankOf(s.priority)
	case "best-first":
		described.Promise = chanceOf(s.priority)
	}
	return described
}
