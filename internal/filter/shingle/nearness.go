package shingle

// When two pages have one body. Sizes are in shingles.
const (
	leastShared = 0.86 // Jaccard similarity; a signature is rarely off by 0.06
	// Under another title they must share more, and most of their own text must be rare. A long
	// menu that only one section has may be all that they share.
	leastSharedIfRetitled = 0.92
	// A body counts by itself from leastBody, unless two thirds of the page are template.
	leastBody        = 50
	mostPerOwn       = 3
	leastBodyIfAlike = 40 // for pages that differ little outside it
	leastBodyIfNamed = 16 // for pages that a title or a file name singles out
	// Pages with one rare file name may have a few other words, even if that is much of their text.
	fewWords         = 10
	leastSharedIfFew = 0.65
)

// When one page is another with an edit. Lengths are in words, of which both those taken out
// and those put in count.
const (
	// leastKept is how much they must share outside the template. In less, one figure may be all that matters.
	leastKept = 20
	// leastOwn is how much text of their own two pages need, if nothing else speaks for them.
	leastOwn = 40
	// mostChanged is a share of that text.
	mostChanged = 0.14
	// Bodies that share less than this must differ by one plain edit.
	leastSharedIfEdited = 0.82
	// A tally is blind to order, so it cannot tell two lists of the same things apart.
	leastSharedAtAll = 0.4
	// Under one title, a page may have other figures, or gain a notice, or have one replaced.
	mostFigures                 = 16
	mostInserted                = 40
	leastReplaced, mostReplaced = 22, 64
	// cutPhrase is what an insertion may take out: the phrase that it falls in.
	cutPhrase = 8
)

// nearness is above zero for near-duplicates, and greater the nearer they are.
func (s Sketch) nearness(other Sketch) float64 {
	c := compare(s, other)
	isOtherPage := !c.hasOneTitle && !c.hadOwnName && (c.shared < leastSharedIfRetitled || !c.isMostlyRare)
	if isOtherPage || !c.hasOneBody() && !c.isEdited() {
		return 0
	}
	return 1 + c.shared + 1/(1+c.distance)
}

// A comparison is what two sketches say. Lengths are in words.
//
// What counts as template grows as a site is crawled. A page may seem to have much text of its own
// because it was the first to show a menu, or little because it is one of many copies. So the lesser
// count holds, unless a title or a file name says that the two are one page.
type comparison struct {
	shared float64 // the Jaccard similarity of their bodies
	body   float64 // the size of the smaller

	length   float64 // of the shorter page
	distance float64 // in one page only
	takenOut float64 // in the shorter page only
	growth   float64 // how much longer the other is
	kept     float64 // in both, and outside the template

	lessOwn, moreOwn float64

	hasOneTitle, hasOwnTitle, hasOwnName bool
	hadOwnName                           bool // when the first of them was fetched
	hasOneFrame                          bool // the same words around their bodies, as two translations do not
	isCutAlike                           bool // unlike a site's first page and a later one: its body is all of it
	isMostlyRare                         bool // the own text of each
	differsInFigures                     bool // and in nothing else
}

func compare(shorter, longer Sketch) (c comparison) {
	if shorter.words() > longer.words() {
		shorter, longer = longer, shorter
	}
	c.shared, c.body = shorter.signature().compare(longer.signature())
	c.length = shorter.words()
	c.growth = longer.words() - shorter.words()
	c.distance = max(shorter.tally().distance(longer.tally()), c.growth)
	c.takenOut = (c.distance - c.growth) / 2
	c.kept = max(shorter.ownWords(), longer.ownWords()-c.growth) - c.takenOut
	c.lessOwn = min(shorter.ownWords(), longer.ownWords())
	c.moreOwn = max(shorter.ownWords(), longer.ownWords())
	c.hasOneTitle = shorter.title().equals(longer.title())
	c.hasOwnTitle = shorter.title().singlesOut(longer.title())
	c.hasOwnName = shorter.name().singlesOut(longer.name())
	c.hadOwnName = shorter.name().equals(longer.name()) && (shorter.name().isRare() || longer.name().isRare())
	if c.hasOneTitle && shorter.name().equals(longer.name()) { // as half a dozen copies and more do
		c.hasOwnTitle = c.hasOwnTitle || shorter.wasSingledOut() || longer.wasSingledOut()
	}
	c.isMostlyRare = 2*shorter.rareWords() >= shorter.ownWords() && 2*longer.rareWords() >= longer.ownWords()
	c.hasOneFrame = shorter.frame() == longer.frame()
	c.isCutAlike = (shorter.frame() == 0) == (longer.frame() == 0)
	c.differsInFigures = shorter.whole() == longer.whole()
	return c
}

// wasSingledOut reports whether a page's title was rare when it was fetched. Every title
// is so on a site's first page, which has no template around its body.
func (s Sketch) wasSingledOut() bool { return s.title().isRare() && s.frame() != 0 }

// hasOneBody reports whether two pages say the same, whatever their headers and footers do.
// A body may enclose much of its template, so the tallies must agree.
func (c *comparison) hasOneBody() bool {
	switch {
	case c.kept < leastKept && c.body < leastBodyIfAlike:
		return false
	case c.hasOwnName && c.distance <= fewWords && c.shared >= leastSharedIfFew:
		return true
	case c.shared < leastShared:
		return false
	case c.body >= leastBody && c.length <= mostPerOwn*c.lessOwn:
		return true
	case c.hasOwnTitle || c.hasOwnName:
		return c.body >= leastBodyIfNamed && c.distance <= c.moreOwn+fewWords
	case c.hasOneTitle || c.hadOwnName:
		return c.body >= leastBodyIfAlike && c.distance <= c.moreOwn/2
	}
	return c.body >= leastBodyIfAlike && c.distance <= c.lessOwn/2
}

// isEdited finds the copies of pages so short that a date or an advert is much of them.
func (c *comparison) isEdited() bool {
	isInsertion := c.takenOut <= cutPhrase/2 && c.growth <= mostInserted
	isReplacement := c.hasOwnTitle && c.hasOneFrame && c.distance >= leastReplaced
	isSlight := c.lessOwn >= leastOwn && c.distance <= mostChanged*c.lessOwn
	isAllTemplate := c.body == 0 && c.differsInFigures // as a text seems once its site has a few copies
	switch {
	case c.kept < leastKept || c.shared < leastSharedAtAll && !c.hasOwnTitle && !isAllTemplate:
		return false
	case c.shared < leastSharedIfEdited && !isInsertion && !isReplacement && !c.differsInFigures:
		return isSlight && !c.isCutAlike
	case isSlight:
		return true
	case c.hasOwnTitle:
		return isInsertion || c.distance <= min(mostReplaced, c.moreOwn/2)
	case !c.hasOneTitle:
		return false
	case c.differsInFigures || c.lessOwn <= cutPhrase/2:
		return c.distance <= min(mostFigures, c.kept/4)
	}
	isSmall := c.growth <= min(mostInserted, c.lessOwn/2)
	return c.lessOwn >= leastOwn && isSmall && c.takenOut <= cutPhrase+mostChanged/2*c.lessOwn
}
