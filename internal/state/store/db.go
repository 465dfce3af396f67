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
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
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
	sum    uint64 // of the committed rows; for whoever commits

	mu              sync.RWMutex
	filling, frozen batch
	size            int
	err             error
}

// batch maps bucket and key to a value; nil stands for a deletion.
type batch map[string]map[string][]byte

// checkedWhenRead is the size up to which a file is checked for a mere reader too, who
// expects an answer at once.
const checkedWhenRead = 64 << 20

// Open opens or creates the file at path, or fails with [ErrDamaged]. A read-only DB
// accepts writes but cannot commit them.
func Open(path string, readOnly bool) (db *DB, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !readOnly {
		if err := create(path); err != nil {
			return nil, fmt.Errorf("creating %s: %w", path, err)
		}
	}
	db = &DB{filling: batch{}}
	if err := db.open(path, readOnly); err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return db, nil
}

// Check reads the whole file at path, and fails with [ErrDamaged] or, at once, [ErrLocked].
func Check(path string) error {
	bolt, err := openBolt(path, &bbolt.Options{Timeout: time.Nanosecond, ReadOnly: true})
	if err == nil {
		_, err = check(bolt)
		err = errors.Join(err, bolt.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// open opens the file for reading first, in which mode bbolt looks at its first pages alone.
func (db *DB) open(path string, readOnly bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	options := &bbolt.Options{Timeout: 5 * time.Second, ReadOnly: true, FreelistType: bbolt.FreelistMapType}
	if db.bolt, err = openBolt(path, options); err != nil {
		return err
	}
	if !readOnly || info.Size() <= checkedWhenRead {
		db.sum, err = check(db.bolt)
	}
	if err == nil && readOnly {
		return nil
	}
	if err := errors.Join(err, db.bolt.Close()); err != nil {
		return err
	}
	options.ReadOnly = false
	if runtime.GOOS != "windows" { // where the file would grow to the size of its map
		options.InitialMmapSize = 1 << 30 // each new map copies the whole commit, and stops all reads
	}
	if db.bolt, err = openBolt(path, options); err != nil {
		return err
	}
	db.bolt.AllocSize = 0 // the file grows by what a commit needs
	return nil
}

func openBolt(path string, options *bbolt.Options) (*bbolt.DB, error) {
	const leastSize = 4 * 4096 // bbolt would take an empty file for a new one
	if info, err := os.Stat(path); err == nil && info.Size() < leastSize {
		return nil, damage("it has only %d bytes", info.Size())
	}
	bolt, err := bbolt.Open(path, 0o666, options)
	_, isSystem := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, ErrLocked
	case err != nil && !isSystem:
		return nil, damage("%v", err)
	}
	return bolt, err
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

// Close closes the file, dropping whatever has not been committed. Damage that was met
// spoils the sum, so that the file is known to be damaged before it is used again.
func (db *DB) Close() error {
	var err error
	if errors.Is(db.Err(), ErrDamaged) && !db.bolt.IsReadOnly() {
		err = db.bolt.Update(func(tx *bbolt.Tx) error { return putSum(tx, ^db.sum) })
	}
	return errors.Join(err, db.bolt.Close())
}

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

// failToDecode is [DB.Fail] for a stored value that makes no sense.
func (db *DB) failToDecode(err error) {
	if err != nil {
		db.Fail(damage("%v", err))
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
			if err := db.commitBucket(tx, name, rows); err != nil {
				return err
			}
		}
		return putSum(tx, db.sum)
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
func (db *DB) commitBucket(tx *bbolt.Tx, name string, rows map[string][]byte) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(name))
	if err != nil {
		return err
	}
	bucket.FillPercent = 0.9
	seed, cursor := xxh3.HashString(name), bucket.Cursor()
	for _, text := range slices.Sorted(maps.Keys(rows)) {
		key, value := []byte(text), rows[text]
		if found, old := cursor.Seek(key); bytes.Equal(found, key) {
			db.sum -= rowHash(seed, key, old)
		}
		if value == nil {
			err = bucket.Delete(key)
		} else {
			err = bucket.Put(key, value)
			db.sum += rowHash(seed, key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
