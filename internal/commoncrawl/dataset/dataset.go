package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// Job is a dataset to be written.
type Job struct {
	Source hosts.Source
	// Asked is the graph as the user named it. See [Pinned].
	Asked           string
	WorkDir, OutDir string
	Prefixes        []string // the shards to write; all if empty
	OnShard         string   // a shell command; see handOver
	Log             io.Writer
}

// Run writes the shards that are not yet written, and calls report for every shard asked for.
func (j Job) Run(ctx context.Context, report func(Shard) error) error {
	unlock, err := j.prepare(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	var facts []string
	for _, prefix := range Prefixes() {
		if len(j.Prefixes) > 0 && !slices.Contains(j.Prefixes, prefix) {
			continue
		}
		shard := j.recall(prefix)
		if !j.isDone(shard) {
			if facts == nil {
				if facts, err = j.gather(ctx); err != nil {
					return err
				}
			}
			if shard, err = j.write(ctx, prefix, facts); err != nil {
				return err
			}
		}
		if j.OnShard != "" && !shard.HandedOver {
			if err := j.handOver(ctx, &shard); err != nil {
				return err
			}
		}
		if err := report(shard); err != nil {
			return err
		}
	}
	return nil
}

// prepare claims both folders for this dataset.
func (j *Job) prepare(ctx context.Context) (unlock func(), err error) {
	for _, dir := range []*string{&j.WorkDir, &j.OutDir} {
		if *dir, err = filepath.Abs(*dir); err != nil {
			return nil, err
		}
	}
	if within, err := filepath.Rel(j.OutDir, j.WorkDir); err == nil && filepath.IsLocal(within) {
		return nil, fmt.Errorf("the work folder is inside %s, and would be uploaded with the dataset; put it elsewhere", j.OutDir)
	}
	if err := os.MkdirAll(j.WorkDir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(j.WorkDir, "dataset.lock"))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("%s: %w", j.WorkDir, folder.ErrInUse))
	}
	unlock = func() { _ = lock.Unlock() }
	if err = j.pin(ctx); err == nil {
		err = j.writeCard()
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

// gather makes the files of facts that are missing, and returns them all.
func (j Job) gather(ctx context.Context) (paths []string, err error) {
	scan, err := j.Source.Scan(ctx)
	if err != nil {
		return nil, err
	}
	whole := func(name string, facts func(context.Context, func([]byte)) error) error {
		paths = append(paths, j.factsPath(name))
		return j.save(ctx, j.factsPath(name), hosts.SortMemory, func(emit func([]byte)) error { return facts(ctx, emit) })
	}
	if err := whole("ranks", j.Source.RankFacts); err != nil {
		return nil, err
	}
	if j.Source.Degrees {
		if err := whole("degrees", j.Source.DegreeFacts); err != nil {
			return nil, fmt.Errorf("counting degrees (--no-degrees does without): %w", err)
		}
	}
	var indexPaths []string
	for _, file := range scan.Files {
		indexPaths = append(indexPaths, j.indexPath(file))
	}
	scan.Files = slices.DeleteFunc(scan.Files, func(file string) bool { return exists(j.indexPath(file)) })
	if len(scan.Files) > 0 {
		err = scan.Run(ctx, func(file string, read ccindex.Tallies) error {
			return j.save(ctx, j.indexPath(file), hosts.SortMemory/4, func(emit func([]byte)) error { return j.Source.CaptureFacts(read, emit) })
		})
	}
	// An index file without rows is never read, and leaves no facts.
	return append(paths, slices.DeleteFunc(indexPaths, func(path string) bool { return !exists(path) })...), err
}

func (j Job) factsPath(name string) string { return filepath.Join(j.WorkDir, "facts", name) }

// indexPath leaves out the server, so that a run can go on from a mirror.
func (j Job) indexPath(file string) string {
	sum := sha256.Sum256([]byte(strings.TrimPrefix(file, j.Source.Release.Servers().Data(""))))
	return j.factsPath(fmt.Sprintf("index-%x", sum[:12]))
}

// save sorts facts by shard and name into a file, unless that exists.
func (j Job) save(ctx context.Context, path string, memory int, facts func(emit func([]byte)) error) error {
	if exists(path) {
		return nil
	}
	sorter := hosts.NewSorter(j.WorkDir, memory, j.Log)
	defer sorter.Close()
	var record []byte
	err := facts(func(fact []byte) {
		record = append(append(record[:0], shardOf(hosts.FactName(fact))), fact...)
		sorter.Add(record)
	})
	if err != nil {
		return err
	}
	return sorter.Save(ctx, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
