package hosts

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Vertex is a node's id and name.
type Vertex struct {
	ID      int64  `json:"id" parquet:"id"`
	HostRev string `json:"host_rev" parquet:"host_rev"`
	Host    string `json:"host" parquet:"host"`
}

// Vertices calls use for each node, in id order.
func Vertices(ctx context.Context, r *release.Release, level release.Level, use func(Vertex) error) error {
	return r.Vertices(ctx, level, func(id int64, name []byte) error {
		reversed := string(name)
		return use(Vertex{id, reversed, release.Reverse(reversed)})
	})
}

// Degree counts the edges at a node.
type Degree struct {
	Host      string `json:"host" parquet:"host"`
	NodeID    int64  `json:"node_id" parquet:"node_id"`
	InDegree  int64  `json:"in_degree" parquet:"in_degree"`
	OutDegree int64  `json:"out_degree" parquet:"out_degree"`
}

// Degrees calls use for each node, in id order.
func Degrees(ctx context.Context, r *release.Release, level release.Level, use func(Degree) error) error {
	return scanDegrees(ctx, r, level, func(name []byte, d Degree) error {
		d.Host = release.Reverse(string(name))
		return use(d)
	})
}

// scanDegrees reads the vertices twice, the second time from the cache, so that the
// counters are allocated once, at their size, and no name is ever held.
func scanDegrees(ctx context.Context, r *release.Release, level release.Level, use func(reversed []byte, d Degree) error) error {
	var nodes int64
	err := r.Vertices(ctx, level, func(int64, []byte) error { nodes++; return nil })
	if err != nil {
		return err
	}
	// Go would let garbage grow to the size of the counters, now and once they are dead.
	defer runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	in, out := make([]uint32, nodes), make([]uint32, nodes)
	err = r.Edges(ctx, level, func(from, to int64) error {
		if max(from, to) >= nodes {
			return fmt.Errorf("an edge leads from %d to %d, but the vertices end at %d", from, to, nodes-1)
		}
		out[from]++
		in[to]++
		return nil
	})
	if err != nil {
		return err
	}
	return r.Vertices(ctx, level, func(id int64, name []byte) error {
		if id >= nodes {
			return download.ErrChanged
		}
		return use(name, Degree{NodeID: id, InDegree: int64(in[id]), OutDegree: int64(out[id])})
	})
}
