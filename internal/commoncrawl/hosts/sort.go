package hosts

import (
	"cmp"
	"context"
	"io"
	"iter"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// SortMemory is what a sorter of facts holds before it spills.
const SortMemory = 64 << 20

// Sorter sorts facts on disk. It must be closed.
type Sorter struct {
	*extsort.Sorter
	progress io.Writer
	facts    int64
}

// NewSorter returns a sorter that spills to dir, and shows progress on a writer that may be nil.
func NewSorter(dir string, memory int, progress io.Writer) *Sorter {
	return &Sorter{Sorter: extsort.New(dir, memory), progress: progress}
}

// newSorter spills to the cache folder, since the temporary folder may be in memory.
func newSorter(client *download.Client) *Sorter {
	_ = os.MkdirAll(client.CacheDir, 0o777) // a failure shows if there is ever a spill
	return NewSorter(client.CacheDir, SortMemory, client.Progress)
}

// Add copies a fact in.
func (s *Sorter) Add(fact []byte) {
	s.facts++
	s.Sorter.Add(fact)
}

// sorted yields the facts in order. It ends early if ctx does or the sorter fails.
func (s *Sorter) sorted(ctx context.Context, label string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		const step = 4096
		bar := progress.Count(s.progress, label, s.facts)
		done := 0
		defer bar.Close()
		for fact := range s.All() {
			done++
			if done%step == 0 {
				bar.Add(step)
				if ctx.Err() != nil {
					return
				}
			}
			if !yield(fact) {
				return
			}
		}
	}
}

// drain gives a joiner the facts, less the first bytes, which only set their order.
func (s *Sorter) drain(ctx context.Context, label string, orderBytes int, j *Joiner) error {
	for fact := range s.sorted(ctx, label) {
		if err := j.Add(fact[orderBytes:]); err != nil {
			return err
		}
	}
	if err := cmp.Or(ctx.Err(), s.Err()); err != nil {
		return err
	}
	return j.Flush()
}

// Save writes the facts as an [sstable.Table], whole or not at all.
func (s *Sorter) Save(ctx context.Context, path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return cmp.Or(sstable.Write(w, s.sorted(ctx, "sorting")), ctx.Err(), s.Err())
	})
}
