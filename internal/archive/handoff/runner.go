package handoff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	lookEvery   = time.Second
	longestWait = 5 * time.Minute
	// lastRounds is how often a file is tried once the crawl has ended.
	lastRounds = 3
)

// Runner runs a command on one file at a time, beside a crawl.
type Runner struct {
	command Command
	record  *record
	notify  func(text string)
	ending  chan struct{}
	ended   chan error
}

// Start begins with the files that earlier runs left. The caller holds the folder's lock, and
// must call [Runner.Finish]. A command is never cut short, since an upload may be nearly through.
func Start(ctx context.Context, dir folder.Dir, command Command, notify func(text string)) (*Runner, error) {
	absolute, err := filepath.Abs(string(dir)) // so that no path can pass for a flag
	if err != nil {
		return nil, err
	}
	record, err := readRecord(folder.Dir(absolute))
	if errors.Is(err, fs.ErrNotExist) {
		err = record.write(nil)
	}
	if err != nil {
		return nil, err
	}
	r := &Runner{command: command, record: record, notify: notify, ending: make(chan struct{}), ended: make(chan error)}
	go func() { r.ended <- r.run(context.WithoutCancel(ctx)) }()
	return r, nil
}

// Finish returns when every sealed file is done, or fails if some have had their last tries.
func (r *Runner) Finish() error {
	close(r.ending)
	return <-r.ended
}

func (r *Runner) run(ctx context.Context) (err error) {
	for wait := lookEvery; r.sleep(wait); {
		if err := r.round(ctx); err != nil {
			wait = min(2*wait, longestWait)
			r.notify(fmt.Sprintf("%v. It is tried again in %s.", err, wait))
		} else {
			wait = lookEvery
		}
	}
	for i := range lastRounds {
		time.Sleep(time.Duration(i) * lookEvery)
		if err = r.round(ctx); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w\nNothing is lost: the same command tries again", err)
}

// sleep reports false if the crawl has ended first.
func (r *Runner) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.ending:
		return false
	}
}

// round tries each waiting file, so that one that always fails holds up no other. It records only its last failure.
func (r *Runner) round(ctx context.Context) error {
	names, err := r.record.waiting()
	if err != nil {
		return err
	}
	var failure Attempt
	for _, name := range names {
		if err := r.command.run(ctx, filepath.Join(r.record.dir.WARC(), name)); err != nil {
			failure = Attempt{time.Now().UTC(), name, err.Error()}
		} else if err := r.record.add(Attempt{Time: time.Now().UTC(), File: name}); err != nil {
			return err
		}
	}
	if failure.File == "" {
		return nil
	}
	return errors.Join(fmt.Errorf("the --on-warc command failed on %s: %s", failure.File, failure.Error), r.record.add(failure))
}
