package release

import (
	"bytes"
	"context"
	"fmt"
)

// Edges calls use for each edge, in no set order: host parts are sorted only within
// themselves. They are not cached, being tens of gigabytes.
func (r *Release) Edges(ctx context.Context, level Level, use func(from, to int64) error) error {
	return r.scanParts(ctx, level, "edges", false, func(line []byte) error {
		tab := bytes.IndexByte(line, '\t')
		from, okFrom := parseID(line[:max(tab, 0)])
		to, okTo := parseID(line[tab+1:])
		if !okFrom || !okTo {
			return fmt.Errorf("%.80q is not two ids with a tab between", line)
		}
		return use(from, to)
	})
}
