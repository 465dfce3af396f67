// Package store is a crawl's state on disk: bbolt behind a write-back batch.
//
// Writes collect in memory, where reads see them at once. A checkpoint freezes the
// batch and commits it, sorted, in one transaction, while a new batch fills. So the
// file always holds the state as of some checkpoint, and nothing waits for the disk.
//
// One goroutine writes and freezes. Any goroutine may read.
package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
)

// ErrLocked reports that another process has the file open.
var ErrLocked = errors.New("another process is using it")

// DB is an open state file.
type DB struct {
	bolt   *bbolt.DB
	savers []func()

	mu              sync.RWMutex
	filling, frozen batch
	size            int
	err             error
}

// batch maps bucket and key to a value; nil stands for a deletion.
type batch map[string]map[string][]byte

// Open opens or creates the file at path. A read-only DB accepts writes but cannot
// commit them.
func Open(path string, readOnly bool) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !readOnly {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("creating %s: %w", path, err)
		}
	}
	options := &bbolt.Options{Timeout: 5 * time.Second, ReadOnly: readOnly, FreelistType: bbolt.FreelistMapType}
	if !readOnly && runtime.GOOS != "windows" { // where the file would grow to the size of its map
		options.InitialMmapSize = 1 << 30 // each new map copies the whole commit, and stops all reads
	}
	bolt, err := bbolt.Open(path, 0o666, options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrLocked
	}
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	bolt.AllocSize = 0 // the file grows by what a commit needs
	return &DB{bolt: bolt, filling: batch{}}, nil
}

// create makes the file under another name, because bbolt cannot open one whose first
// pages a full disk or a power cut has left half written.
func create(path string) error {
	fresh := path + ".new"
	if err := os.WriteFile(fresh, nil, 0o666); err != nil {
		return err
	}
	bolt, err := bbolt.Open(fresh, 0o666, nil)
	if err != nil {
		return err
	}
	if err := bolt.Close(); err != nil {
		return err
	}
	return atomicfile.Rename(fresh, path)
}

// Close closes the file, dropping whatever has not been committed.
func (db *DB) Close() error { return db.bolt.Close() }

// Err returns the first failure to read, decode or commit. Reads that fail find nothing,
// and from then on nothing is committed.
func (db *DB) Err() error {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.err
}

// Fail records a failure, if err is one, for [DB.Err].
func (db *DB) Fail(err error) {
	if err != nil {
		db.mu.Lock()
		defer db.mu.Unlock()
		db.err = cmp.Or(db.err, fmt.Errorf("%s: %w", db.bolt.Path(), err))
	}
}

// Put sets a value, which the caller must not change afterwards. A nil value
// deletes the key.
func (db *DB) Put(bucket, key string, value []byte) {
	const overhead = 800 // of a map entry, and its share of the pages that the commit will hold
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.filling[bucket] == nil {
		db.filling[bucket] = map[string][]byte{}
	}
	db.filling[bucket][key] = value
	db.size += len(key) + len(value) + overhead
}

// Get returns a copy of a value, or nil.
func (db *DB) Get(bucket, key string) (value []byte) {
	db.view(bucket, key, func(v []byte) { value = bytes.Clone(v) })
	return value
}

// view lends a value, or nil, to use, which must not call the DB.
func (db *DB) view(bucket, key string, use func([]byte)) {
	db.mu.RLock()
	value, found := db.filling[bucket][key]
	if !found {
		value, found = db.frozen[bucket][key]
	}
	db.mu.RUnlock()
	if found {
		use(value)
		return
	}
	db.Fail(db.bolt.View(func(tx *bbolt.Tx) error {
		if b := tx.Bucket([]byte(bucket)); b != nil {
			value = b.Get([]byte(key))
		}
		use(value)
		return nil
	}))
}

// Size returns roughly how many bytes await the next checkpoint.
func (db *DB) Size() int {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.size
}

// BeforeFreeze registers a function that puts what its owner holds in memory.
func (db *DB) BeforeFreeze(save func()) { db.savers = append(db.savers, save) }

// Freeze closes the batch. [DB.Commit] must return before the next Freeze.
func (db *DB) Freeze() {
	for _, save := range db.savers {
		save()
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.frozen = db.filling
	db.filling = batch{}
	db.size = 0
}

// Commit writes the frozen batch durably. It may run beside reads and writes.
func (db *DB) Commit() error {
	if err := db.Err(); err != nil {
		return err
	}
	err := db.bolt.Update(func(tx *bbolt.Tx) error {
		for name, rows := range db.frozen {
			if err := commitBucket(tx, name, rows); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		db.Fail(fmt.Errorf("writing: %w", err))
		return db.Err()
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.frozen = nil
	return nil
}

// commitBucket writes in key order: bbolt is many times slower in any other.
func commitBucket(tx *bbolt.Tx, name string, rows map[string][]byte) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(name))
	if err != nil {
		return err
	}
	bucket.FillPercent = 0.9
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if value := rows[key]; value == nil {
			err = bucket.Delete([]byte(key))
		} else {
			err = bucket.Put([]byte(key), value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
