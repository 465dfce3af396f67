package frontier

// State is where a URL stands.
type State uint8

// The states. Queued and Due each name a queue: every host has one of each.
const (
	Unknown  State = iota
	Queued         // waiting for its first visit
	Due            // waiting for another visit
	Done           // answered
	Failed         // given up, or forbidden by its site
	Excluded       // dropped by a rule that may be lifted
)

func (s State) isWaiting() bool { return s == Queued || s == Due }

// Label is what the frontier knows of a URL. The zero value is an unknown URL.
type Label struct {
	State    State
	Hop      uint8
	Attempts uint8 // failed tries of the present visit, at most 15
	Boosted  bool
	Score    uint16 // for the crawl's order to use
}

func (l Label) pack() uint32 {
	packed := uint32(l.State)&7 | uint32(l.Attempts&15)<<4 | uint32(l.Hop)<<8 | uint32(l.Score)<<16
	if l.Boosted {
		packed |= 8
	}
	return packed
}

func unpack(p uint32) Label {
	return Label{State: State(p & 7), Boosted: p&8 != 0, Attempts: uint8(p >> 4 & 15), Hop: uint8(p >> 8), Score: uint16(p >> 16)}
}
