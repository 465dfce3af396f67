package panel

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

// The drawing's box, as the template has it, and the room that a label takes in it.
const (
	boxWidth, boxHeight, margin       = 720, 420, 28
	letterWidth, lineHeight           = 7, 15
	sureLabels, maxLabels, maxLetters = 6, 20, 28
)

// drawing is a graph laid out.
type drawing struct {
	Opacity string // of the edges, which fade as they crowd
	Dots    []dot
}

type dot struct {
	api.Node
	X, Y, R        int
	LinksIn        string // a path
	Label          string // empty where it would cover another
	LabelX, LabelY int
	IsMinor        bool // its label has no room at the size that a phone needs
}

func newDrawing(g api.Graph) (d drawing) {
	least, most := int64(math.MaxInt64), int64(0)
	for _, n := range g.Nodes {
		least, most = min(least, n.In), max(most, n.In)
	}
	for i, at := range fit(layOut(g)) {
		n := g.Nodes[i]
		d.Dots = append(d.Dots, dot{Node: n, X: at.X, Y: at.Y, R: 4 + int(10*float64(n.In-least)/float64(max(most-least, 1)))})
	}
	for _, e := range g.Edges {
		from, to := &d.Dots[e[0]], &d.Dots[e[1]]
		to.LinksIn += fmt.Sprintf("M%d %dL%d %d", from.X, from.Y, to.X, to.Y)
	}
	d.Opacity = fmt.Sprintf("%.2f", min(0.6, 9/math.Sqrt(float64(len(g.Edges)))))
	label(d.Dots)
	return d
}

// label names the best dots, wherever a name covers neither another nor a dot. The
// very best are named even at the cost of covering a lesser dot.
func label(dots []dot) {
	var discs, taken, takenOnPhones []image.Rectangle
	for _, d := range dots {
		discs = append(discs, image.Rect(d.X-d.R, d.Y-d.R, d.X+d.R, d.Y+d.R).Inset(2))
	}
	for i := range dots[:min(len(dots), maxLabels)] {
		d, text := &dots[i], dots[i].Host
		half := letterWidth * min(len(text), maxLetters) / 2
		if len(text) > maxLetters { // host names are ASCII
			text = "…" + text[len(text)-maxLetters+1:]
		}
		box, ok := d.room(half, slices.Concat(taken, discs))
		if !ok && i < sureLabels {
			box, ok = d.room(half, slices.Concat(taken, discs[:min(len(discs), sureLabels)]))
		}
		if !ok {
			continue
		}
		x, y := box.Min.X+half, box.Max.Y-2
		d.Label = text
		d.LabelX = x
		d.LabelY = y
		taken = append(taken, box)
		box = image.Rect(x-half*5/3, y-2*lineHeight, x+half*5/3, y+lineHeight/2)
		d.IsMinor = !isFree(box, takenOnPhones)
		if !d.IsMinor {
			takenOnPhones = append(takenOnPhones, box)
		}
	}
}

// room finds a box for a label above, below or beside the dot.
func (d *dot) room(halfWidth int, taken []image.Rectangle) (image.Rectangle, bool) {
	for _, shift := range []image.Point{{0, -d.R - 4}, {0, d.R + lineHeight - 3}, {halfWidth + d.R, 4}, {-halfWidth - d.R, 4}} {
		if box := image.Rect(d.X-halfWidth, d.Y-lineHeight+3, d.X+halfWidth, d.Y+2).Add(shift); isFree(box, taken) {
			return box, true
		}
	}
	return image.Rectangle{}, false
}

func isFree(box image.Rectangle, taken []image.Rectangle) bool {
	return box.Min.X >= 0 && box.Max.X <= boxWidth && !slices.ContainsFunc(taken, box.Overlaps)
}

// layOut lets nodes repel each other and edges pull, in the manner of Fruchterman and
// Reingold. It starts from a spiral, not by chance, so one graph gives one picture.
func layOut(g api.Graph) []complex128 {
	const rounds, goldenAngle, gravity = 200, 2.39996, 0.6
	at := make([]complex128, len(g.Nodes))
	degree := make([]float64, len(g.Nodes))
	for i := range at {
		at[i] = cmplx.Rect(math.Sqrt(float64(i)), goldenAngle*float64(i))
	}
	for _, e := range g.Edges {
		degree[e[0]]++
		degree[e[1]]++
	}
	force := make([]complex128, len(at))
	for round := range rounds {
		for i := range at {
			force[i] = -gravity * at[i]
			for _, other := range at {
				if d := at[i] - other; d != 0 {
					force[i] += 1 / cmplx.Conj(d)
				}
			}
		}
		for _, e := range g.Edges { // weaker between hubs, or a dense graph would be a blot
			pull := (at[e[1]] - at[e[0]]) * complex(4/min(degree[e[0]], degree[e[1]]), 0)
			force[e[0]] += pull
			force[e[1]] -= pull
		}
		for i, f := range force {
			at[i] += cmplx.Rect(min(cmplx.Abs(f)/10, 1-float64(round)/rounds), cmplx.Phase(f))
		}
	}
	return at
}

// fit spreads places evenly over the box. Each keeps its direction from the middle and
// its rank in distance, so hubs get room and one outlier does not shrink the rest.
func fit(places []complex128) (points []image.Point) {
	distances := make([]float64, len(places))
	for i, p := range places {
		distances[i] = cmplx.Abs(p)
	}
	slices.Sort(distances)
	for _, p := range places {
		rank, _ := slices.BinarySearch(distances, cmplx.Abs(p))
		p = cmplx.Rect(math.Sqrt((float64(rank)+0.5)/float64(len(places))), cmplx.Phase(p))
		points = append(points, image.Pt(boxWidth/2+int(real(p)*(boxWidth/2-margin)), boxHeight/2+int(imag(p)*(boxHeight/2-margin))))
	}
	return points
}
