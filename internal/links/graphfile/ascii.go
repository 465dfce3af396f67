package graphfile

import (
	"context"
	"crypto/md5"
	"fmt"
	"io"
	"math/bits"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
)

// writeASCII writes WebGraph's ASCII graph: the number of nodes, then a line of successors for each.
func (c *conversion) writeASCII(ctx context.Context) error {
	return c.writeSummed(".graph-txt", func(w io.Writer) error {
		fmt.Fprintln(w, c.nodes)
		var line []byte
		return c.lists(ctx, func(_ int64, successors []int64) error {
			line = appendList(line[:0], successors)
			_, err := w.Write(line)
			return err
		})
	})
}

// appendList ends each id with a space, as WebGraph does.
func appendList(line []byte, ids []int64) []byte {
	for _, id := range ids {
		line = append(strconv.AppendInt(line, id, 10), ' ')
	}
	return append(line, '\n')
}

// writeSummed writes a file, and beside it one that md5sum -c checks it by.
func (c *conversion) writeSummed(suffix string, fill func(io.Writer) error) error {
	path, sum := c.path(suffix), md5.New()
	if err := atomicfile.Write(path, func(w io.Writer) error { return fill(io.MultiWriter(w, sum)) }); err != nil {
		return err
	}
	return atomicfile.WriteBytes(c.path(suffix+".md5"), fmt.Appendf(nil, "%x  %s\n", sum.Sum(nil), filepath.Base(path)))
}

// writeClueWeb writes a page graph as ClueWeb12 has it: an ASCII graph in which node 0
// is empty and the rest come by class, and a map from URLs to ids.
func (c *conversion) writeClueWeb(ctx context.Context) error {
	var ids renumbering
	if err := c.Nodes(ctx, func(n graph.Node) error { ids.add(n.ID, classOf(n.State)); return nil }); err != nil {
		return err
	}
	err := c.writeSummed(".graph-txt", func(w io.Writer) error {
		fmt.Fprintf(w, "%d\n\n", c.nodes+1)
		var line []byte
		return byClass(func(wanted class) error {
			return c.lists(ctx, func(node int64, successors []int64) error {
				if ids.classOf(node) != wanted {
					return nil
				}
				for i, to := range successors {
					successors[i] = ids.of(to)
				}
				slices.Sort(successors)
				line = appendList(line[:0], successors)
				_, err := w.Write(line)
				return err
			})
		})
	})
	if err != nil {
		return err
	}
	err = c.writeSummed("-url-ids.txt", func(w io.Writer) error {
		return byClass(func(wanted class) error {
			return c.Nodes(ctx, func(n graph.Node) (err error) {
				if classOf(n.State) == wanted {
					_, err = fmt.Fprintln(w, n.Name, ids.of(n.ID))
				}
				return err
			})
		})
	})
	c.nodes++ // node 0
	return err
}

// class is one of ClueWeb12's ranges of ids.
type class int

const (
	kept class = iota
	dropped
	uncrawled
	classes
)

func classOf(state graph.State) class {
	switch state {
	case graph.Linked:
		return uncrawled
	case graph.Failed, graph.Dropped:
		return dropped
	}
	return kept
}

func byClass(write func(class) error) error {
	for c := range classes {
		if err := write(c); err != nil {
			return err
		}
	}
	return nil
}

// renumbering orders nodes by class, and then as they were, in six bits a node.
type renumbering struct {
	blocks []block
	totals [classes]int64
}

// block covers 64 nodes.
type block struct {
	before  [classes]int64
	members [classes]uint64
}

// add takes the nodes in order.
func (r *renumbering) add(node int64, c class) {
	if node%64 == 0 {
		r.blocks = append(r.blocks, block{before: r.totals})
	}
	r.blocks[node/64].members[c] |= 1 << (node % 64)
	r.totals[c]++
}

func (r *renumbering) classOf(node int64) (c class) {
	for r.blocks[node/64].members[c]>>(node%64)&1 == 0 {
		c++
	}
	return c
}

func (r *renumbering) of(node int64) int64 {
	b, c := &r.blocks[node/64], r.classOf(node)
	id := 1 + b.before[c] + int64(bits.OnesCount64(b.members[c]&(1<<(node%64)-1)))
	for _, total := range r.totals[:c] {
		id += total
	}
	return id
}
