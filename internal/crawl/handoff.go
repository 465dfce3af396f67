package crawl

import (
	"context"
	"errors"
	"fmt"

	"github.com/sidecrawl/sidecrawl/internal/archive/handoff"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// withHandoff does work while the run's command, if it has one, takes each sealed WARC file.
// It waits for the command even if the work fails, since on a full disk that makes room.
func withHandoff(ctx context.Context, dir folder.Dir, options *Options, work func() error) error {
	if options.OnWARC == nil {
		return work()
	}
	runner, err := handoff.Start(ctx, dir, options.OnWARC, func(text string) {
		if progress.IsTerminal(options.Log) {
			fmt.Fprint(options.Log, "\r\x1b[K") // the line of progress is drawn again below
		}
		fmt.Fprintln(options.Log, listing.Printable(text))
	})
	if err != nil {
		return err
	}
	err = work()
	fmt.Fprintln(options.Log, "Waiting for the --on-warc command to take the last files.")
	return errors.Join(err, runner.Finish())
}
