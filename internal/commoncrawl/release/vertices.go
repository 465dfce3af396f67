package release

import (
	"bytes"
	"context"
)

// Vertices calls use for each node in id order, with its reversed name, which is
// valid only during the call.
func (r *Release) Vertices(ctx context.Context, level Level, use func(id int64, name []byte) error) error {
	return r.Nodes(ctx, level, func(id int64, name []byte, _ int64) error { return use(id, name) })
}

// Nodes is [Release.Vertices], with each domain's number of hosts, which is 0 for a host.
func (r *Release) Nodes(ctx context.Context, level Level, use func(id int64, name []byte, hosts int64) error) error {
	var next int64
	return r.scanParts(ctx, level, "vertices", func(line []byte) error {
		field, rest, _ := bytes.Cut(line, []byte("\t"))
		name, count, _ := bytes.Cut(rest, []byte("\t"))
		id, ok := parseID(field)
		if !ok || len(name) == 0 || bytes.IndexByte(name, 0) >= 0 {
			return damaged("%.80q is not an id, a tab and a name", line)
		}
		if id != next {
			return damaged("found node %d where %d should be: a part is missing or out of order", id, next)
		}
		next++
		hosts, _ := parseID(count)
		return use(id, name, hosts)
	})
}
