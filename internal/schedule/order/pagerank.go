package order

import (
	"iter"
	"math"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// UnrankedSeed is the rank of a seed that has no PageRank.
const UnrankedSeed = 1e-4

const (
	damping        = 0.85
	stepsPerOctave = 12
)

// Crawl is what an order may ask of the crawl that it ranks.
type Crawl interface {
	// HasRankedSeeds reports whether the seeds came from a release, with their PageRank.
	HasRankedSeeds() bool
	// Followed yields the pages that a visit's links lead to, with their labels.
	Followed(v *journal.Visit) iter.Seq2[frontier.Item, frontier.Label]
	// Answer returns a page's latest answer, or nil.
	Answer(u parser.URL) *journal.Visit
	// Raise gives a URL a higher score.
	Raise(item frontier.Item, s Score)
}

// pageRank is OPIC: a seed starts with its PageRank in the release, and a page hands most
// of what it gathers on to its links. A priority is that rank in twelfths of an octave,
// from 1 down to 2^-42.
type pageRank struct {
	plain
	crawl Crawl
}

func (pageRank) Band(_ uint64, label frontier.Label) uint8 { return bandOf(ScoreOf(label).Priority) }

func (pageRank) Describe(priority uint16) Priority { return Priority{Rank: rankOf(priority)} }

func (pageRank) CountsLinks() bool { return true }

func (p pageRank) Rescore(s Score, link Link) uint16 {
	isCounted := link.IsNew || link.IsSeed || s.Priority == 0
	if link.Rank <= 0 || !isCounted {
		return s.Priority
	}
	return priorityOf(rankOf(s.Priority)+link.Rank+p.bonus(s, link), link.Key+link.Salt)
}

// bonus is the rank that does not come along links. Without a release to say where the
// random surfer lands, every URL starts with the same share. A link from another site brings
// that share again, for the unseen pages there that will link to it too.
func (p pageRank) bonus(s Score, link Link) (rank float64) {
	if p.crawl.HasRankedSeeds() {
		return 0
	}
	if s.Priority == 0 {
		rank += (1 - damping) * UnrankedSeed
	}
	if link.IsExternal {
		rank += (1 - damping) * UnrankedSeed
	}
	return rank
}

func (pageRank) Share(v *journal.Visit, own Score) float64 {
	if _, ok := v.Redirect(); ok {
		return rankOf(own.Priority)
	}
	shares := 0
	for i := range v.Links {
		if kind := v.Links[i].Kind; kind == parser.Anchor || kind == parser.Listed {
			shares++
		}
	}
	return damping * rankOf(own.Priority) / float64(max(shares, 1))
}

// Visited gives a new page's rank to those of its links that have been visited; its
// offers give it to the rest. A visited page passes on what it has gathered each time its
// rank doubles, so its links are read again only a few times however many lead to it.
func (p pageRank) Visited(v *journal.Visit, own Score, salt uint64) {
	type giver struct {
		visit *journal.Visit
		share float64
	}
	for givers := []giver{{v, p.Share(v, own)}}; len(givers) > 0; givers = givers[1:] {
		from := givers[0]
		for item, label := range p.crawl.Followed(from.visit) {
			isVisited := label.State == frontier.Done || label.State == frontier.Due
			isReachedAgain := label.State == frontier.Queued && from.visit != v
			if !isVisited && !isReachedAgain {
				continue
			}
			before := ScoreOf(label)
			after := before
			after.Priority = priorityOf(rankOf(before.Priority)+from.share, item.Key+salt)
			if after.Priority <= before.Priority {
				continue
			}
			p.crawl.Raise(item, after)
			if !isVisited || wholeOctaves(after) == wholeOctaves(before) {
				continue
			}
			if answer := p.crawl.Answer(item.URL); answer != nil {
				givers = append(givers, giver{answer, p.Share(answer, wholeOctaves(after)) - p.Share(answer, wholeOctaves(before))})
			}
		}
	}
}

func wholeOctaves(s Score) Score { return Score{Priority: s.Priority - s.Priority%stepsPerOctave} }

func rankOf(priority uint16) float64 {
	if priority == 0 {
		return 0
	}
	return math.Exp2((float64(priority) - maxPriority) / stepsPerOctave)
}

// priorityOf rounds up or down by a hash, so that many small shares still add up.
func priorityOf(rank float64, chance uint64) uint16 {
	dither := float64(chance*0x9e3779b97f4a7c15>>11) / (1 << 53)
	return uint16(min(max(maxPriority+stepsPerOctave*math.Log2(rank)+dither, 1), maxPriority))
}
