package focus

// Features is what was known of a link before it was followed, in seven bits. The zero value
// is that of a seed.
type Features uint8

const (
	inAnchor Features = 1 << iota
	inURL
	inContext
	isLink
	crossesHosts
	detourShift = iota // two bits: how many pages off the topic came just before it
)

// NewFeatures completes a link's features from [Topic.LinkFeatures] with the page that it is on, which
// was itself reached by parent.
func NewFeatures(terms byte, parent Features, relevance uint8, isToOtherHost bool) Features {
	features := Features(terms) | isLink
	if isToOtherHost {
		features |= crossesHosts
	}
	if relevance < convincing {
		detour := parent>>detourShift + 1
		if parent&isLink == 0 { // a seed is no page on the topic, and has come from none
			detour = 2
		}
		features |= min(detour, 3) << detourShift
	}
	return features
}

// Detour returns how many pages off the topic, up to three, came just before a link.
func (c Features) Detour() int { return int(c >> detourShift & 3) }

// isFromTopic reports whether a link is on a page on the topic.
func (c Features) isFromTopic() bool { return c&isLink != 0 && c.Detour() == 0 }

// isFar reports whether nothing near a link's page suggests the topic.
func (c Features) isFar() bool {
	return c&isLink == 0 || c.Detour() > 1 || c.Detour() == 1 && c&crossesHosts != 0
}

// SeedChance is the chance that a seed is on the topic, before anything is learnt.
const SeedChance = 0.25

// prior is what features are worth before anything is learnt. It falls with each page of a
// detour but never to nothing, so the crawl crosses such pages when it has no better.
func (c Features) prior() float64 {
	if c&isLink == 0 {
		return SeedChance
	}
	miss := 1 - [...]float64{0.45, 0.15, 0.15, 0.015}[c.Detour()]
	for bit, worth := range [...]float64{0.7, 0.6, 0.1} {
		if c&(1<<bit) != 0 {
			miss *= 1 - worth
		}
	}
	return 1 - miss
}
