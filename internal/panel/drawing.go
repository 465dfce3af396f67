package panel

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/api"
)

// The drawing's box, as the template has it, and the room that a label takes in it.
const (
	boxWidth, boxHeight, margin = 720, 420, 28
	letterWidth, lineHeight     = 7, 15
	maxLabels, maxLetters       = 20, 28
)

// drawing is a graph laid out.
type drawing struct {
	Edges string // one path
	Dots  []dot
}

type dot struct {
	api.Node
	X, Y, R        int
	Label          string // empty where it would cover another
	LabelX, LabelY int
	IsMinor        bool // its label has no room at the size that a phone needs
}

func newDrawing(g api.Graph) (d drawing) {
	var (
		most  int64 = 1
		edges strings.Builder
	)
	for _, n := range g.Nodes {
		most = max(most, n.In)
	}
	for i, at := range fit(layOut(g)) {
		n := g.Nodes[i]
		d.Dots = append(d.Dots, dot{Node: n, X: at.X, Y: at.Y, R: 3 + int(10*math.Sqrt(float64(n.In)/float64(most)))})
	}
	for _, e := range g.Edges {
		fmt.Fprintf(&edges, "M%d %dL%d %d", d.Dots[e[0]].X, d.Dots[e[0]].Y, d.Dots[e[1]].X, d.Dots[e[1]].Y)
	}
	d.Edges = edges.String()

	label(d.Dots)
	return d
}

// label names the best dots, wherever a name covers neither another nor a large dot.
func label(dots []dot) {
	var taken, takenOnPhones []image.Rectangle
	for _, d := range dots[:min(len(dots), maxLabels)] {
		taken = append(taken, image.Rect(d.X-d.R, d.Y-d.R, d.X+d.R, d.Y+d.R).Inset(2))
	}
	for i := range dots[:min(len(dots), maxLabels)] {
		d, text := &dots[i], dots[i].Host
		half := letterWidth * min(len(text), maxLetters) / 2
		if len(text) > maxLetters { // host names are ASCII
			text = "…" + text[len(text)-maxLetters+1:]
		}
		for _, shift := range []image.Point{{0, -d.R - 4}, {0, d.R + lineHeight - 3}, {half + d.R, 4}, {-half - d.R, 4}} {
			x, y := d.X+shift.X, d.Y+shift.Y
			box := image.Rect(x-half, y-lineHeight+3, x+half, y+2)
			if box.Min.X < 0 || box.Max.X > boxWidth || slices.ContainsFunc(taken, box.Overlaps) {
				continue
			}
			d.Label, d.LabelX, d.LabelY, taken = text, x, y, append(taken, box)
			box = image.Rect(x-half*5/3, y-2*lineHeight, x+half*5/3, y+lineHeight/2)
			if d.IsMinor = box.Min.X < 0 || box.Max.X > boxWidth || slices.ContainsFunc(takenOnPhones, box.Overlaps); !d.IsMinor {
				takenOnPhones = append(takenOnPhones, box)
			}
			break
		}
	}
}

// layOut lets nodes repel each other and edges pull, in the manner of Fruchterman and
// Reingold. It starts from a spiral, not by chance, so one graph gives one picture.
func layOut(g api.Graph) []complex128 {
	const rounds, goldenAngle, gravity = 200, 2.39996, 0.6
	at, degree := make([]complex128, len(g.Nodes)), make([]float64, len(g.Nodes))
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
