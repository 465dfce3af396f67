package novelty

import (
	"math"
	"math/rand/v2"
)

// Sample is what some random pages say of them all.
type Sample struct {
	Size  int64   `json:"size"`
	Of    int64   `json:"of"`
	Share float64 `json:"share"` // that is new
	// Low and High bound the share, with 95% confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// estimate gives Wilson's interval, which holds near shares of 0 and 1 too. A sample without
// replacement tells as much as a larger one with, which narrows it.
func estimate(sampled Split, of int64) *Sample {
	const z = 1.959964
	p := sampled.Share()
	s := &Sample{Size: sampled.Total(), Of: of, Share: p, Low: p, High: p}
	if s.Size == of {
		return s
	}
	n := float64(s.Size) * float64(of-1) / float64(of-s.Size)
	centre := p + z*z/(2*n)
	margin := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	s.Low = min(max((centre-margin)/(1+z*z/n), 0), p)
	s.High = max(min((centre+margin)/(1+z*z/n), 1), p)
	return s
}

// picker chooses some of a known number of things as they go by, each set equally likely
// (Knuth's algorithm S). Its choices follow from the two numbers.
type picker struct {
	wanted, left int64
	random       *rand.Rand
}

func newPicker(wanted, of int64) *picker {
	return &picker{wanted, of, rand.New(rand.NewPCG(uint64(wanted), uint64(of)))}
}

func (p *picker) picks() bool {
	isPicked := p.random.Int64N(p.left) < p.wanted
	p.left--
	if isPicked {
		p.wanted--
	}
	return isPicked
}
