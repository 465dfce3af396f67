package shingle

// When two pages have one content. Lengths are in words, of which both those taken out and those put in count.
const (
	leastShared = 0.85 // Jaccard similarity; a signature is rarely off by 0.05
	// leastIfRenamed is leastShared where no title or file name of their own joins them.
	leastIfRenamed = 0.88
	// mostChanged is a share of the text that speaks for two pages. It keeps apart short
	// pages in a template that their markup does not declare.
	mostChanged = 0.4
	// leastIfRetitled is how much telling text they need under other titles and file names.
	leastIfRetitled = 50
	// mostFigures is how much a counter or a clock may change, under one title.
	mostFigures = 16
	// Under a title of their own, one may be the other with a notice put in, however short they are.
	leastInserted, mostInserted = 3, 40
	mostCut                     = 4    // by an insertion, from the phrase that it falls in
	leastKept                   = 0.85 // of the shorter; a tally is blind to order, and cannot tell two lists of the same things apart
	// leastReprint is how much text of its own a page needs to be found in another site's undeclared template.
	leastReprint = 100
)

// nearness is above zero if the page of s repeats an earlier one, and greater the nearer they are.
func (s Sketch) nearness(earlier Sketch) float64 {
	c := compare(s, earlier)
	isMisread := s.isDoubtful() && !c.hasOwnName
	isCopy := c.isSame() || c.isEdited() || c.hasOtherFigures() || c.hasNotice() || c.isReprint()
	if isMisread || !isCopy {
		return 0
	}
	return 1 + c.shared + 1/(1+c.distance)
}

// A comparison is what two sketches say of their pages' content. Lengths are in words.
type comparison struct {
	later, earlier Sketch

	shared   float64 // Jaccard similarity
	length   float64 // of the shorter
	growth   float64 // how much longer the other is
	distance float64 // in one page only

	hasSameWords bool // numbers aside
	hasOneTitle  bool
	hasOwnTitle  bool
	hasOwnName   bool // a title or a file name
}

func compare(later, earlier Sketch) comparison {
	c := comparison{later: later, earlier: earlier}
	c.shared = later.signature().similarity(earlier.signature())
	c.length = min(later.words(), earlier.words())
	c.growth = max(later.words(), earlier.words()) - c.length
	tallied := later.tally().distance(earlier.tally())
	// Other punctuation cuts other phrases, which only the tally takes for a change.
	const doubt = 0.03
	c.distance = max(min(tallied, 2*(1+doubt-c.shared)*c.length), c.growth)
	c.hasSameWords = later.whole() == earlier.whole()
	c.hasOneTitle = later.title().equals(earlier.title())
	c.hasOwnTitle = later.title().singlesOut(earlier.title())
	c.hasOwnName = c.hasOwnTitle || later.name().singlesOut(earlier.name())
	return c
}

func (c *comparison) isSame() bool {
	return c.hasSameWords && c.distance == 0 && (c.length >= leastText || c.hasOneTitle)
}

func (c *comparison) isEdited() bool {
	isAlike := c.shared >= leastIfRenamed || c.hasOwnName && c.shared >= leastShared
	return isAlike && c.distance < mostChanged*c.evidence()
}

// evidence is how much text speaks for two pages being one. What counts as template grows as
// a site is crawled, so the later page knows best. But it may be one of so many copies that they
// seem a template themselves, which a title or a file name can show.
func (c *comparison) evidence() float64 {
	later, earlier := c.later, c.earlier
	switch {
	case c.hasOwnName:
		return max(later.ownWords(), earlier.ownWords())
	case c.hasOneTitle || later.name().equals(earlier.name()) || later.tellingWords() >= leastIfRetitled:
		return later.tellingWords() / 2 // some may be a section's template
	}
	return 0
}

// hasOtherFigures reports whether two pages differ only as by a counter or a clock.
func (c *comparison) hasOtherFigures() bool {
	allowed := max(c.later.ownWords(), c.earlier.ownWords()) / 4
	if !c.hasOwnTitle {
		allowed /= 2
	}
	return c.hasSameWords && c.hasOneTitle && c.distance <= min(mostFigures, allowed)
}

func (c *comparison) hasNotice() bool {
	takenOut := (c.distance - c.growth) / 2
	isInsertion := takenOut <= mostCut && leastInserted <= c.growth && c.growth <= mostInserted
	return c.hasOwnTitle && isInsertion && c.length >= leastText && c.shared >= leastKept*c.length/(c.length+c.growth)
}

// isReprint reports whether pages of two sites share their own text, and nothing else.
func (c *comparison) isReprint() bool {
	later, earlier := c.later, c.earlier
	if later.site() == earlier.site() || min(later.tellingWords(), earlier.tellingWords()) < leastReprint {
		return false
	}
	var equalKeys uint64
	for i := range keysPerKind {
		equalKeys += bit(later.ownKey(i) == earlier.ownKey(i))
	}
	inBoth := c.shared * (2*c.length + c.growth) / (1 + c.shared)
	isTheirOwn := 0.9*max(later.ownWords(), earlier.ownWords()) <= inBoth && inBoth <= 1.15*min(later.ownWords(), earlier.ownWords())
	return isTheirOwn && equalKeys >= keysPerKind-1
}
