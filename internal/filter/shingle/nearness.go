package shingle

import "math"

// When two pages have one content. Lengths are in shingles, of which a text has about one for each word.
const (
	leastShared = 0.86 // of their own text
	// For that share to mean anything, they need so much own text in common.
	leastIfSame, leastIfEdited, leastIfRenamed = 10, 15, 50

	// Under a title of their own a smaller share will do, if they differ only in figures, or in a few words of a long page.
	leastIfTitled = 0.65
	leastOfWhole  = 0.94

	// mostFigures is how much a counter or a clock may change: six for a number, and two for each that follows it.
	mostFigures = 24

	// Under one title, one may be the other with a notice put in.
	leastInserted, mostInserted = 3, 40
	mostCut                     = 2 // by an insertion
	ownPerInserted              = 4 // unless the title is their own

	// Markup can be wrong about a menu, so what they say there counts too.
	leastWithMenus = 0.8
	mostAside      = 40 // that one may have there alone, such as an advert
)

// nearness is above zero if the later page repeats the earlier, and greater the nearer they are.
func (c *comparison) nearness() float64 {
	isAlike := c.isSame() || c.isEdited() || c.hasNotice()
	isMisread := c.hasOtherProse() || c.hasOtherMenus() && !c.hasOwnName()
	if (!isAlike || isMisread) && !c.hasOtherFigures() {
		return 0
	}
	return 1 + c.own.jaccard() + c.content.jaccard()
}

// mayBeNear reports whether another template could make copies of the pages.
func (c *comparison) mayBeNear() bool { return max(c.content.jaccard(), c.own.jaccard()) >= 0.5 }

func (c *comparison) isSame() bool {
	return c.later.content() == c.earlier.content() && (c.own.both >= c.sampled(leastIfSame) || c.hasOwnName())
}

func (c *comparison) isEdited() bool {
	isRenamed := !c.hasOneTitle() && !c.later.name().equals(c.earlier.name())
	if c.own.both < leastIfEdited || isRenamed && c.own.both < c.sampled(leastIfRenamed) {
		return false
	}
	isSlight := c.isAlikeUnderOwnTitle() && c.content.jaccard() >= leastOfWhole
	return isSlight || c.own.jaccard() >= leastShared+c.doubt(leastShared, c.own.all())
}

func (c *comparison) isAlikeUnderOwnTitle() bool {
	return c.hasOwnTitle() && c.own.jaccard() >= leastIfTitled
}

// hasOtherFigures reports whether two pages differ only as by a counter or a clock. A text
// with very many such copies is taken for its site's template, which leaves them no own text to share.
func (c *comparison) hasOtherFigures() bool {
	if c.later.wording() != c.earlier.wording() || !c.hasOneTitle() {
		return false
	}
	differing := c.content.differing() + c.menus.differing()
	isSlight := differing <= c.sampled(mostFigures) && differing <= c.content.both/2
	return isSlight && (c.own.both == 0 || differing == 0 || c.isAlikeUnderOwnTitle())
}

func (c *comparison) hasNotice() bool {
	inserted := math.Abs(c.later.words() - c.earlier.words())
	if !c.hasOneTitle() || inserted < leastInserted || inserted > mostInserted {
		return false
	}
	expected := c.sampled(inserted + mostCut)
	mostNew := expected + 3*math.Sqrt(expected*(1-c.rate))
	isInsertion := c.content.replaced() <= mostCut && max(c.content.later, c.content.earlier) <= mostNew && c.links.differing() == 0
	least := float64(leastIfEdited)
	if !c.hasOwnTitle() {
		least = max(least, ownPerInserted*inserted)
	}
	return isInsertion && c.own.both >= c.sampled(least)
}

// hasOtherProse reports whether two pages are alike only in their links, as those of a
// section are beside a long menu that too few have shown yet.
func (c *comparison) hasOtherProse() bool {
	const leastSampled, least = 3, 10
	return c.prose.replaced() > max(c.prose.both, leastSampled-1, c.sampled(least))
}

func (c *comparison) hasOtherMenus() bool {
	both := c.own.both + c.menus.both + 1
	differing := 2*c.menus.replaced() + max(0, c.menus.added()-c.sampled(mostAside))
	return differing > 0 && both < leastWithMenus*(both+differing+c.own.differing())
}
