package bvgraph

import (
	"cmp"
	"fmt"
	"io"
)

// Read calls use for every node in order, with its ascending successors, which it
// must neither change nor keep. An error from use is returned as it is.
func Read(graph io.Reader, p Properties, use func(node int64, successors []int64) error) error {
	d := decoder{bitReader: bitReader{in: graph, buffer: make([]byte, 64<<10)}, Properties: p, recent: make([][]int64, p.window+1)}
	for node := range p.Nodes {
		list, ok := d.list(node)
		if !ok || d.err != nil {
			return fmt.Errorf("node %d: %w", node, cmp.Or(d.err, errDamaged))
		}
		if err := use(node, list); err != nil {
			return err
		}
	}
	if d.found != p.Arcs {
		return fmt.Errorf("found %d arcs and not %d: %w", d.found, p.Arcs, errDamaged)
	}
	return nil
}

type decoder struct {
	bitReader
	Properties
	recent [][]int64 // a ring of the lists that can be referred to
	found  int64     // arcs

	copied, spanned, rest, extra []int64
}

func (d *decoder) read(c code) int64 {
	switch c {
	case zeta:
		return d.zeta(int(d.zetaK))
	case gamma:
		return d.gamma()
	case delta:
		return d.below(d.gamma())
	}
	return d.unary()
}

// list decodes a node's successors, and reports whether they make sense.
func (d *decoder) list(node int64) ([]int64, bool) {
	slot := &d.recent[node%(d.window+1)]
	*slot = (*slot)[:0]
	degree := d.read(d.degrees)
	d.found += degree
	if degree == 0 || degree > d.Nodes || d.found > d.Arcs {
		return nil, degree == 0
	}
	d.copied = d.copied[:0]
	d.spanned = d.spanned[:0]
	d.rest = d.rest[:0]
	if d.window > 0 && !d.readCopies(node) {
		return nil, false
	}
	missing := degree - int64(len(d.copied))
	if missing < 0 || missing > 0 && d.minInterval > 0 && !d.readIntervals(node, missing) {
		return nil, false
	}
	d.readResiduals(node, missing-int64(len(d.spanned)))

	d.extra = merge(d.extra[:0], d.spanned, d.rest)
	*slot = merge(*slot, d.copied, d.extra)
	previous := int64(-1)
	for _, to := range *slot {
		if to <= previous {
			return nil, false
		}
		previous = to
	}
	return *slot, previous < d.Nodes
}

func (d *decoder) readCopies(node int64) bool {
	back := d.read(d.references)
	if back == 0 || back > min(d.window, node) {
		return back == 0
	}
	model := d.recent[(node-back)%(d.window+1)]
	count := d.read(d.blockCounts)
	for i := range count {
		length := d.read(d.blocks) + min(i, 1)
		if length > int64(len(model)) {
			return false
		}
		if i%2 == 0 {
			d.copied = append(d.copied, model[:length]...)
		}
		model = model[length:]
	}
	if count%2 == 0 {
		d.copied = append(d.copied, model...)
	}
	return true
}

func (d *decoder) readIntervals(node, most int64) bool {
	var next int64
	for i := range d.gamma() {
		if gap := d.gamma(); i == 0 {
			next = node + signed(gap)
		} else {
			next += gap + 1
		}
		length := d.gamma() + d.minInterval
		most -= length
		if most < 0 || d.err != nil {
			return false
		}
		for end := next + length; next < end; next++ {
			d.spanned = append(d.spanned, next)
		}
	}
	return true
}

func (d *decoder) readResiduals(node, count int64) {
	var to int64
	for i := int64(0); i < count && d.err == nil; i++ {
		if gap := d.read(d.residuals); i == 0 {
			to = node + signed(gap)
		} else {
			to += gap + 1
		}
		d.rest = append(d.rest, to)
	}
}

func merge(out, a, b []int64) []int64 {
	for len(a) > 0 && len(b) > 0 {
		if a[0] < b[0] {
			out, a = append(out, a[0]), a[1:]
		} else {
			out, b = append(out, b[0]), b[1:]
		}
	}
	return append(append(out, a...), b...)
}
