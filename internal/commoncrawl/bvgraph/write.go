package bvgraph

import (
	"bufio"
	"errors"
	"io"
	"math"
)

// Writer encodes a graph with WebGraph's default parameters.
type Writer struct {
	graph, offsets bitWriter
	nodes, arcs    int64
	recent         [windowSize + 1]struct {
		list  []int64
		depth int // how many references a random reader follows to decode it
	}
	blocks, extra, intervals, residuals []int64
}

// NewWriter returns a writer of a .graph and an .offsets file. It must be finished.
func NewWriter(graph, offsets io.Writer) *Writer {
	w := &Writer{graph: bitWriter{out: bufio.NewWriter(graph)}, offsets: bitWriter{out: bufio.NewWriter(offsets)}}
	w.offsets.gamma(0)
	return w
}

// Add writes the next node, whose successors must ascend.
func (w *Writer) Add(successors []int64) {
	start := w.graph.written
	slot := &w.recent[w.nodes%(windowSize+1)]
	slot.list = append(slot.list[:0], successors...)
	slot.depth = 0
	w.graph.gamma(int64(len(successors)))
	if len(successors) > 0 {
		back := w.cheapestReference(successors)
		w.encode(&w.graph, successors, back)
		if back > 0 {
			slot.depth = w.recent[(w.nodes-back)%(windowSize+1)].depth + 1
		}
	}
	w.offsets.gamma(w.graph.written - start)
	w.nodes++
	w.arcs += int64(len(successors))
}

// Finish flushes both files, and returns the text of the .properties file.
func (w *Writer) Finish() (properties string, err error) {
	properties = formatProperties(w.nodes, w.arcs, w.graph.written)
	return properties, errors.Join(w.graph.flush(), w.offsets.flush())
}

func (w *Writer) cheapestReference(list []int64) (best int64) {
	least := int64(math.MaxInt64)
	for back := range min(windowSize, w.nodes) + 1 {
		if model := w.recent[(w.nodes-back)%(windowSize+1)]; len(model.list) == 0 || model.depth >= maxRefCount {
			continue
		}
		var trial bitWriter
		w.encode(&trial, list, back)
		if trial.written < least {
			best, least = back, trial.written
		}
	}
	return best
}

func (w *Writer) encode(out *bitWriter, list []int64, back int64) {
	out.unary(int(back))
	if back > 0 {
		w.subtract(list, w.recent[(w.nodes-back)%(windowSize+1)].list)
		out.gamma(int64(len(w.blocks)))
		for i, length := range w.blocks {
			out.gamma(length - min(int64(i), 1))
		}
		list = w.extra
		if len(list) == 0 {
			return
		}
	}
	w.findIntervals(list)
	out.gamma(int64(len(w.intervals) / 2))
	for i := 0; i < len(w.intervals); i += 2 {
		if i == 0 {
			out.gamma(natural(w.intervals[0] - w.nodes))
		} else {
			out.gamma(w.intervals[i] - w.intervals[i-1] - 1)
		}
		out.gamma(w.intervals[i+1] - w.intervals[i] - minInterval)
	}
	for i, to := range w.residuals {
		if i == 0 {
			out.zeta(natural(to-w.nodes), zetaK)
		} else {
			out.zeta(to-w.residuals[i-1]-1, zetaK)
		}
	}
}

// subtract sets blocks to the runs of model that are by turns in list and not in it,
// less the last, which is implied; and extra to what only list has.
func (w *Writer) subtract(list, model []int64) {
	w.blocks, w.extra = w.blocks[:0], w.extra[:0]
	var run int64
	for _, candidate := range model {
		for len(list) > 0 && list[0] < candidate {
			w.extra, list = append(w.extra, list[0]), list[1:]
		}
		isShared := len(list) > 0 && list[0] == candidate
		if isShared {
			list = list[1:]
		}
		if isCopying := len(w.blocks)%2 == 0; isShared != isCopying {
			w.blocks, run = append(w.blocks, run), 0
		}
		run++
	}
	w.extra = append(w.extra, list...)
}

// findIntervals splits list into intervals, each a start and an end past it, and residuals.
func (w *Writer) findIntervals(list []int64) {
	w.intervals = w.intervals[:0]
	w.residuals = w.residuals[:0]
	for len(list) > 0 {
		n := 1
		for n < len(list) && list[n] == list[n-1]+1 {
			n++
		}
		if n >= minInterval {
			w.intervals = append(w.intervals, list[0], list[0]+int64(n))
		} else {
			w.residuals = append(w.residuals, list[:n]...)
		}
		list = list[n:]
	}
}
