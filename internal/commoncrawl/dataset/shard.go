package dataset

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
)

// Shard is a finished file of a dataset.
type Shard struct {
	Prefix     string `json:"prefix" parquet:"prefix"`
	Rows       int64  `json:"rows" parquet:"rows"`
	Bytes      int64  `json:"bytes" parquet:"bytes"`
	HandedOver bool   `json:"handed_over" parquet:"handed_over"` // the hook has succeeded
	Path       string `json:"path" parquet:"path"`
}

// Prefixes names the shards, by how their hosts begin: a letter, a digit, or anything else.
func Prefixes() []string {
	return append(strings.Split("abcdefghijklmnopqrstuvwxyz0", ""), "misc")
}

// shardOf returns the place in Prefixes of a reversed name.
func shardOf(reversed []byte) byte {
	label := reversed[bytes.LastIndexByte(reversed, '.')+1:]
	switch {
	case len(label) == 0:
	case 'a' <= label[0] && label[0] <= 'z':
		return label[0] - 'a'
	case '0' <= label[0] && label[0] <= '9' && reversed[0] != '[': // an IPv4 address too, though it is not reversed
		return 26
	}
	return 27
}

func (j Job) shardPath(prefix string) string {
	return filepath.Join(j.OutDir, fmt.Sprintf("%ss-%s.parquet", j.Source.Level, prefix))
}

func (j Job) notePath(prefix string) string {
	return filepath.Join(j.WorkDir, "shards", prefix+".json")
}

// recall returns what an earlier run noted of a shard, if it did.
func (j Job) recall(prefix string) (shard Shard) {
	_ = readJSON(j.notePath(prefix), &shard) // without a note the shard is written again
	return shard
}

// isDone allows for a hook that has deleted the file.
func (j Job) isDone(shard Shard) bool {
	if shard.Path != j.shardPath(shard.Prefix) {
		return false
	}
	info, err := os.Stat(shard.Path)
	return err == nil && info.Size() == shard.Bytes || shard.HandedOver && j.OnShard != ""
}

func (j Job) write(ctx context.Context, prefix string, facts []string) (Shard, error) {
	shard := Shard{Prefix: prefix, Path: j.shardPath(prefix)}
	bar := progress.Count(j.Log, "shard "+prefix, -1)
	err := atomicfile.Write(shard.Path, func(w io.Writer) error {
		const step = 4096
		out := listing.NewWriter[hosts.Row](w, listing.Parquet)
		joiner := j.Source.Join(func(row hosts.Row) error {
			shard.Rows++
			if shard.Rows%step == 1 {
				bar.Add(step)
				if ctx.Err() != nil {
					return ctx.Err()
				}
			}
			return out.Write(row)
		})
		err := sstable.Scan(facts, []byte{byte(slices.Index(Prefixes(), prefix))}, func(record []byte) error { return joiner.Add(record[1:]) })
		if err == nil {
			err = joiner.Flush()
		}
		if err != nil {
			return err
		}
		return out.Close()
	})
	bar.Close()
	if err != nil {
		return shard, err
	}
	info, err := os.Stat(shard.Path)
	if err != nil {
		return shard, err
	}
	shard.Bytes = info.Size()
	fmt.Fprintf(j.Log, "Wrote %s: %s %s, %s\n", filepath.Base(shard.Path), humanize.Comma(shard.Rows), english.PluralWord(int(shard.Rows), "row", ""), humanize.Bytes(uint64(shard.Bytes)))
	return shard, writeJSON(j.notePath(prefix), shard)
}

// handOver runs the hook. The shell gets the user's command as it was typed; the shard
// reaches it only as an argument and in the environment, so no name is ever parsed.
// A kill before the note is written runs the hook again.
func (j Job) handOver(ctx context.Context, shard *Shard) error {
	hook := exec.CommandContext(ctx, "sh", "-c", j.OnShard, "sidecrawl", shard.Path)
	if runtime.GOOS == "windows" {
		hook = exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", j.OnShard)
	}
	hook.Env = append(os.Environ(), "SIDECRAWL_SHARD="+shard.Path, "SIDECRAWL_PREFIX="+shard.Prefix, "SIDECRAWL_ROWS="+strconv.FormatInt(shard.Rows, 10))
	hook.Stdout, hook.Stderr = j.Log, j.Log
	if err := hook.Run(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the --on-shard command failed for %s, and will be tried again by the next run: %w", shard.Path, err))
	}
	shard.HandedOver = true
	return writeJSON(j.notePath(shard.Prefix), *shard)
}
