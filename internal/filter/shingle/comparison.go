package shingle

import (
	"cmp"
	"math"
)

// An overlap counts the sampled shingles that two pages both have, and that one has alone.
type overlap struct{ both, later, earlier float64 }

func (o overlap) plus(other overlap) overlap {
	return overlap{o.both + other.both, o.later + other.later, o.earlier + other.earlier}
}

func (o overlap) differing() float64 { return o.later + o.earlier }

func (o overlap) all() float64 { return o.both + o.differing() }

// jaccard is the share that both have.
func (o overlap) jaccard() float64 { return o.both / max(o.all(), 1) }

// replaced is how many of one's shingles the other has others for.
func (o overlap) replaced() float64 { return min(o.later, o.earlier) }

// added is how many more one has.
func (o overlap) added() float64 { return math.Abs(o.later - o.earlier) }

// A comparison is what two sketches say of their pages.
type comparison struct {
	later, earlier Sketch

	rate float64 // the share of their shingles that both have sampled

	// Of the content:
	content overlap // all of it
	links   overlap // template or not
	own     overlap // outside the template
	prose   overlap // outside that and the links

	menus overlap // outside the template
}

// compare holds two pages against each other, and against the templates of their sites.
func compare(later, earlier Sketch, templates [2]*template) comparison {
	limit := min(later.limit(), earlier.limit(), none-1)
	for _, t := range templates {
		limit = min(limit, cmp.Or(t.Limit, none))
	}
	var own, whole [places]overlap
	for i, j := 0, 0; min(later.at(i), earlier.at(j)) <= limit; {
		a, b := later.at(i), earlier.at(j)
		isInLater, isInEarlier := bit(a.words() <= b.words()), bit(b.words() <= a.words())
		i += int(isInLater)
		j += int(isInEarlier)
		one := overlap{float64(isInLater & isInEarlier), float64(1 - isInEarlier), float64(1 - isInLater)}
		s := min(a, b)
		place := min(s.place(), inMenus)
		whole[place] = whole[place].plus(one)
		if !templates[0].has(s) && !templates[1].has(s) {
			own[place] = own[place].plus(one)
		}
	}
	return comparison{
		later: later, earlier: earlier, rate: float64(limit) / float64(none-1),
		content: whole[inProse].plus(whole[inLinks]), links: whole[inLinks],
		own: own[inProse].plus(own[inLinks]), prose: own[inProse], menus: own[inMenus],
	}
}

// sampled returns how many of so many shingles the samples should have.
func (c *comparison) sampled(shingles float64) float64 { return shingles * c.rate }

// doubt is the standard error of a share of that size, measured on so many sampled shingles.
func (c *comparison) doubt(share, shingles float64) float64 {
	return math.Sqrt(share * (1 - share) * (1 - c.rate) / max(shingles, 1))
}

func (c *comparison) hasOneTitle() bool { return c.later.title().equals(c.earlier.title()) }

func (c *comparison) hasOwnTitle() bool { return c.later.title().singlesOut(c.earlier.title()) }

// hasOwnName reports whether the pages have a title or a file name that hardly any others do.
func (c *comparison) hasOwnName() bool {
	return c.hasOwnTitle() || c.later.name().singlesOut(c.earlier.name())
}
