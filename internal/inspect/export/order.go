package export

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
)

// aheadPerCore is how many pages may be read before their turn to be written. It bounds the
// memory, and lets the other cores go on while one has a long page.
const aheadPerCore = 16

// inOrder reads pages on every core, and gives the readings to use in the pages' order.
func inOrder(ctx context.Context, pages iter.Seq2[*crawllog.Page, error], newReader func() *reader, use func(*reading) error) error {
	type task struct {
		page *crawllog.Page
		done chan *reading
	}
	cores := runtime.GOMAXPROCS(0)
	unread := make(chan task, cores*aheadPerCore)
	unused := make(chan task, cores*aheadPerCore)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(unread)
		defer close(unused)
		for page, err := range pages {
			if err != nil {
				return err
			}
			t := task{page, make(chan *reading, 1)}
			for _, queue := range []chan task{unused, unread} {
				select {
				case queue <- t:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	for range cores {
		group.Go(func() error {
			r := newReader()
			defer r.files.Close()
			for t := range unread {
				result, err := r.read(t.page)
				if err != nil {
					return err
				}
				t.done <- result
			}
			return nil
		})
	}
	group.Go(func() error {
		for t := range unused {
			select {
			case result := <-t.done:
				if err := use(result); err != nil {
					return err
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return group.Wait()
}
