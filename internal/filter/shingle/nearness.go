package shingle

// How much two near-duplicates may differ. Shares are of their own text, and lengths are in
// words, of which both those taken out and those put in count.
const (
	// leastKept is how much they must share outside the template. In less, one figure may be all that matters.
	leastKept = 20
	// mostChanged leaves a Jaccard similarity of about 0.87.
	mostChanged = 0.14
	// mostChangedIfNamed holds for pages that a title or a file name singles out.
	mostChangedIfNamed = 0.18
	// Under one title, a page may have other figures, or gain a notice, or have one replaced.
	mostFigures  = 16
	mostInserted = 40
	mostReplaced = 64
	// cutPhrase is what an insertion takes out: the phrase that it falls in.
	cutPhrase = 8
	// leastOwn is how much text of their own two pages need, if nothing else speaks for them.
	leastOwn = 40
)

// What the samples must show, for pages whose templates differ.
const (
	leastSampled   = 32  // shingles, counted in both samples
	leastOwnShared = 0.9 // Jaccard similarities
	leastShared    = 0.5
	// Above sameTemplate the tallies decide, since they are more exact.
	sameTemplate = 0.8
	// leastOwnIfUntitled keeps out pages whose own text is one sentence that they share.
	leastOwnIfUntitled = 100
)

// nearness is above zero for near-duplicates, and greater the nearer they are.
func (s Sketch) nearness(other Sketch) float64 {
	if !s.hasTally() || !other.hasTally() {
		return s.nearnessBySamples(other)
	}
	c := compare(s, other)
	if c.isNear() {
		return 1 + 1/(1+c.distance)
	}
	return s.nearnessBySamples(other)
}

// A comparison is what two sketches' tallies, counts and labels say. Lengths are in words.
//
// What counts as template grows as a site is crawled. A page may seem to have much text of its own
// because it was the first to show a menu, or little because it is the sixth copy. So the lesser
// count holds, unless a title or a file name says that the two are one page.
type comparison struct {
	distance float64 // in one page only
	takenOut float64 // in the shorter page only
	growth   float64 // how much longer the other is
	kept     float64 // in both, and outside the template

	lessOwn, moreOwn float64

	hasOneTitle, hasOwnTitle, hasOwnName bool
	differsInFigures                     bool // and in nothing else
}

func compare(shorter, longer Sketch) (c comparison) {
	if shorter.words() > longer.words() {
		shorter, longer = longer, shorter
	}
	c.growth = longer.words() - shorter.words()
	c.distance = max(shorter.tally().distance(longer.tally()), c.growth)
	c.takenOut = (c.distance - c.growth) / 2
	c.kept = max(shorter.ownWords(), longer.ownWords()-c.growth) - c.takenOut
	c.lessOwn = min(shorter.ownWords(), longer.ownWords())
	c.moreOwn = max(shorter.ownWords(), longer.ownWords())
	c.hasOneTitle = shorter.title().equals(longer.title())
	c.hasOwnTitle = shorter.title().singlesOut(longer.title())
	c.hasOwnName = shorter.name().singlesOut(longer.name())
	if c.hasOneTitle && shorter.name().equals(longer.name()) { // as a dozen copies and more do
		c.hasOwnTitle = c.hasOwnTitle || shorter.wasSingledOut() || longer.wasSingledOut()
	}
	c.differsInFigures = shorter.whole() == longer.whole()
	return c
}

// wasSingledOut reports whether a page's title was rare when it was fetched. Every title
// is so on a site's first page, which has no template.
func (s Sketch) wasSingledOut() bool {
	return s.title().isRare() && s.samples().template.size() > 0
}

func (c *comparison) isNear() bool {
	isNamed := c.hasOwnTitle || c.hasOwnName
	switch {
	case c.kept < leastKept:
		return false
	case c.lessOwn >= leastOwn && c.distance <= mostChanged*c.lessOwn:
		return true
	case isNamed && c.distance <= mostChangedIfNamed*c.moreOwn:
		return true
	case c.hasOwnTitle:
		isReplacement := c.distance <= min(mostReplaced, c.moreOwn/2)
		isInsertion := c.takenOut <= cutPhrase && c.growth <= mostInserted
		return isReplacement || isInsertion
	case !c.hasOneTitle:
		return false
	case c.differsInFigures || c.lessOwn <= cutPhrase/2:
		return c.distance <= min(mostFigures, c.kept/4)
	}
	isSmall := c.growth <= min(mostInserted, c.lessOwn/2)
	return c.lessOwn >= leastOwn && isSmall && c.takenOut <= cutPhrase+mostChanged/2*c.lessOwn
}

// nearnessBySamples finds one text in two templates, as on two sites or in a view for printing.
// It is all there is to go by for a sketch without a tally.
func (s Sketch) nearnessBySamples(other Sketch) float64 {
	a, b := s.samples(), other.samples()
	hasTallies := s.hasTally() && other.hasTally()
	hasOwnTitle := hasTallies && s.title().singlesOut(other.title())
	if !hasOwnTitle && min(a.own.size(), b.own.size()) < leastOwnIfUntitled {
		return 0
	}
	// One page's own shingles may be the other's template, so they are sought in both its samples.
	limit := min(a.own.limit(), b.own.limit())
	own := a.own.within(b, limit).plus(b.own.within(a, limit))
	if own.kept < leastSampled || own.jaccard() < leastOwnShared {
		return 0
	}
	shared := resemblance(a, b)
	if shared < leastShared || hasTallies && shared > sameTemplate {
		return 0
	}
	return own.jaccard()
}

// resemblance estimates the Jaccard similarity of two whole texts.
func resemblance(a, b samples) float64 {
	limit := min(a.own.limit(), a.template.limit(), b.own.limit(), b.template.limit())
	ofA := a.own.within(b, limit).plus(a.template.within(b, limit))
	ofB := b.own.within(a, limit).plus(b.template.within(a, limit))
	return ofA.plus(ofB).jaccard()
}
