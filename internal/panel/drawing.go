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
	boxWidth, boxHeight, margin = 640, 420, 26
	letterWidth, lineHeight     = 7, 15
	maxLabels, maxLetters       = 16, 28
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
}

func newDrawing(g api.Graph) (d drawing) {
	var (
		most  int64 = 1
		edges strings.Builder
		taken []image.Rectangle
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

	for i := 0; i < len(d.Dots) && len(taken) < maxLabels; i++ {
		dot, label := &d.Dots[i], d.Dots[i].Host
		if len(label) > maxLetters { // host names are ASCII
			label = "…" + label[len(label)-maxLetters+1:]
		}
		half := letterWidth * min(len(label), maxLetters) / 2
		x := min(max(dot.X, half), boxWidth-half)
		for _, y := range []int{dot.Y - dot.R - 4, dot.Y + dot.R + lineHeight - 2} {
			if box := image.Rect(x-half, y-lineHeight, x+half, y+2); !slices.ContainsFunc(taken, box.Overlaps) {
				dot.Label, dot.LabelX, dot.LabelY, taken = label, x, y, append(taken, box)
				break
			}
		}
	}
	return d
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

// fit stretches places to fill the box.
func fit(places []complex128) (points []image.Point) {
	width, height := 1.0, 1.0
	for _, p := range places {
		width, height = max(width, math.Abs(real(p))), max(height, math.Abs(imag(p)))
	}
	for _, p := range places {
		points = append(points, image.Pt(boxWidth/2+int(real(p)/width*(boxWidth/2-margin)), boxHeight/2+int(imag(p)/height*(boxHeight/2-margin))))
	}
	return points
}
