package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func open(t *testing.T, path string) *DB {
	t.Helper()
	db, err := Open(path, false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newDB(t *testing.T) *DB { return open(t, filepath.Join(t.TempDir(), "state.db")) }

func checkpoint(t *testing.T, db *DB) {
	t.Helper()
	db.Freeze()
	if err := db.Commit(); err != nil {
		t.Fatal(err)
	}
}

// reopen drops what has not been committed.
func reopen(t *testing.T, db *DB) *DB {
	t.Helper()
	path := db.bolt.Path()
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	return open(t, path)
}

func TestDBMatchesMap(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	keys, large := rapid.StringOfN(rapid.RuneFrom([]rune("\x00ab")), 1, 3, -1), strings.Repeat("x", scanStep/2)
	testkit.Property(t, func(t *rapid.T) {
		var db *DB
		var frozen map[string]string
		now, committed := map[string]string{}, map[string]string{}
		start := func() {
			var err error
			if db, err = Open(path, false); err != nil {
				t.Fatal(err)
			}
			db.bolt.NoSync, now, frozen = true, maps.Clone(committed), nil
		}
		start()
		defer os.Remove(path)
		defer func() { _ = db.Close() }()
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				for _, key := range rapid.SliceOfN(keys, 1, 4).Draw(t, "keys") {
					now[key] = large[:rapid.SampledFrom([]int{1, 2, 0, len(large)}).Draw(t, "length")]
					db.Put("rows", key, []byte(now[key]))
				}
			},
			"delete": func(t *rapid.T) {
				key := keys.Draw(t, "key")
				db.Put("rows", key, nil)
				delete(now, key)
			},
			"freeze, or commit": func(t *rapid.T) {
				if frozen == nil {
					db.Freeze()
					frozen = maps.Clone(now)
				} else {
					committed, frozen = frozen, nil
					if err := db.Commit(); err != nil {
						t.Fatal(err)
					}
				}
			},
			"crash": func(t *rapid.T) {
				if rapid.IntRange(0, 2).Draw(t, "chance") == 0 {
					_ = db.Close()
					start()
				}
			},
			"": func(t *rapid.T) {
				key := keys.Draw(t, "key")
				value, found := now[key]
				if got := db.Get("rows", key); string(got) != value || found != (got != nil) {
					t.Fatalf("Get(%q) = %.9q, want %.9q, %t", key, got, value, found)
				}
				prefix := key[1:]
				want := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(k string) bool { return !strings.HasPrefix(k, prefix) })
				var got []string
				for key, value := range db.Scan("rows", prefix) {
					got = append(got, key)
					if string(value) != now[key] {
						t.Fatalf("Scan gave %q the value %.9q, want %.9q", key, value, now[key])
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("Scan(%q) = %q, want %q", prefix, got, want)
				}
			},
		})
	})
}

func TestReadsBesideCommitsNeverGoBack(t *testing.T) {
	const last = 30
	db := newDB(t)
	table := NewTable[int](db, "rows")
	var running sync.WaitGroup
	running.Go(func() {
		for seen := 0; seen < last && !t.Failed(); {
			got, _ := table.Get("count")
			if got < seen {
				t.Errorf("read %d after %d", got, seen)
			}
			seen = got
		}
	})
	for n := 1; n <= last; n++ {
		table.Put("count", &n)
		checkpoint(t, db)
	}
	running.Wait()
}

func TestNothingIsCommittedAfterAFailure(t *testing.T) {
	for name, fail := range map[string]func(*DB){
		"to decode": func(db *DB) {
			db.Put("rows", "row", []byte{0xff})
			NewTable[int](db, "rows").Get("row")
		},
		"to read a log": func(db *DB) { NewLog(db, "log").Read(7<<16, func([]byte) {}) },
		"to commit": func(db *DB) { // a later batch would stand on one that was lost
			db.Put("rows", "", []byte("bbolt refuses an empty key"))
			db.Freeze()
			_ = db.Commit()
		},
	} {
		db := newDB(t)
		fail(db)
		db.Put("rows", "later", []byte("value"))
		db.Freeze()
		if err := db.Commit(); err == nil || !errors.Is(err, db.Err()) || len(db.stored("rows", "later", "later")) > 0 {
			t.Errorf("after a failure %s, Commit = %v", name, err)
		}
	}
}

func TestLogKeepsRecordsAcrossBlocksAndRuns(t *testing.T) {
	db := newDB(t)
	records := map[uint64][]byte{}
	var all []byte
	for run := range 3 {
		log := NewLog(db, "log")
		for n := range 50 {
			record := bytes.Repeat(fmt.Append(nil, run, n), 1+n*9)
			records[log.Append(record)], all = record, append(all, record...)
			if n == 20 {
				checkpoint(t, db)
			}
		}
		for address, want := range records {
			if !log.Read(address, func(b []byte) {
				if !bytes.HasPrefix(b, want) {
					t.Errorf("at %#x: %.20q, want %.20q", address, b, want)
				}
			}) {
				t.Errorf("nothing at %#x", address)
			}
		}
		var forward, backward []byte
		for block := range log.Blocks() {
			forward = append(forward, block...)
		}
		for block := range log.Backward() {
			backward = slices.Concat(block, backward)
		}
		if len(records) != 50*(run+1) || !bytes.Equal(forward, all) || !bytes.Equal(backward, all) {
			t.Fatalf("%d records; %d bytes forward and %d backward, want %d", len(records), len(forward), len(backward), len(all))
		}
		checkpoint(t, db)
		log.Append([]byte("never committed"))
		db = reopen(t, db)
	}
}

func TestCacheKeepsEditsPastEvictionAndScans(t *testing.T) {
	db := newDB(t)
	cache := NewCache[int](db, "rows", 1)
	held := cache.Edit("held")
	for _, key := range []string{"a", "b", "a", "c"} {
		*cache.Edit(key)++
		cache.Get("only read")
	}
	want := map[string]int{"a": 2, "b": 1, "c": 1, "held": 0}
	if got := maps.Collect(cache.Scan("")); !maps.Equal(got, want) {
		t.Errorf("Scan = %v, want %v", got, want)
	}
	*held, want["held"] = 7, 7
	checkpoint(t, db)
	*cache.Edit("a"), want["a"] = *cache.Get("a")+1, 3
	checkpoint(t, db)
	if got := maps.Collect(NewTable[int](reopen(t, db), "rows").Scan("")); !maps.Equal(got, want) {
		t.Errorf("stored %v, want %v", got, want)
	}
}
