package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/bvgraph"
)

// Edges calls use for each edge, in no set order: host parts are sorted only within
// themselves. It reads the BVGraph where there is one, as that is a third of the size
// of the text.
func (r *Release) Edges(ctx context.Context, level Level, use func(from, to int64) error) error {
	compressed, err := r.BVGraph(ctx, level)
	switch {
	case err == nil:
		return UnlessStopped(r.decode(ctx, level, compressed, use))
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	textErr := r.scanParts(ctx, level, "edges", func(line []byte) error {
		tab := bytes.IndexByte(line, '\t')
		from, okFrom := parseID(line[:max(tab, 0)])
		to, okTo := parseID(line[tab+1:])
		if !okFrom || !okTo {
			return damaged("%.80q is not two ids with a tab between", line)
		}
		return use(from, to)
	})
	if compressed.Location != "" && errors.Is(textErr, fs.ErrNotExist) {
		return err // the .graph is there, so its .properties is what to fetch
	}
	return textErr
}

// BVGraph is a .graph file, with what its .properties say.
type BVGraph struct {
	bvgraph.Properties
	Location string
	Size     int64
}

// BVGraph finds a level's BVGraph. If either of its files is missing, the error is [fs.ErrNotExist].
func (r *Release) BVGraph(ctx context.Context, level Level) (g BVGraph, err error) {
	if g.Location, g.Size, err = r.Find(ctx, level, ".graph"); err != nil {
		return g, err
	}
	text, location, err := r.Text(ctx, level, ".properties")
	if err != nil {
		return g, err
	}
	if g.Properties, err = bvgraph.ParseProperties(text); err != nil {
		return g, fmt.Errorf("%s: %w", location, err)
	}
	return g, nil
}

// Text returns the content of a small file, such as a level's ".stats".
func (r *Release) Text(ctx context.Context, level Level, suffix string) (text, location string, err error) {
	file, location, err := r.File(ctx, level, suffix)
	if err != nil {
		return "", "", err
	}
	content, err := io.ReadAll(io.LimitReader(file, 1<<20))
	return string(content), location, errors.Join(err, file.Close())
}

func (r *Release) decode(ctx context.Context, level Level, g BVGraph, use func(from, to int64) error) error {
	open, bar, err := r.begin(ctx, level, "edges", []string{g.Location})
	if err != nil {
		return err
	}
	defer bar.Close()
	file, err := open(ctx, g.Location)
	if err != nil {
		return err
	}
	source := &sourceReader{Reader: file}
	var refusal error
	err = bvgraph.Read(source, g.Properties, func(from int64, successors []int64) error {
		for _, to := range successors {
			refusal = use(from, to)
			if refusal != nil {
				return refusal
			}
		}
		refusal = ctx.Err()
		return refusal
	})
	isDamaged := err != nil && refusal == nil && source.failure == nil
	err = cmp.Or(err, file.Close())
	if isDamaged {
		r.servers.Client.Forget(g.Location)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", g.Location, err)
	}
	return nil
}
