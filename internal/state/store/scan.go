package store

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strings"

	"go.etcd.io/bbolt"
)

// scanStep is how many bytes are copied out in one read transaction. Short
// transactions keep a commit that must grow the file from waiting.
const scanStep = 256 << 10

type row struct {
	key   string
	value []byte
}

// Scan yields, in key order, the rows whose key starts with prefix. The loop may
// use the DB; whether it sees its own writes is unspecified.
func (db *DB) Scan(bucket, prefix string) iter.Seq2[string, []byte] {
	return db.scan(bucket, prefix, prefix)
}

// scan starts at the key from.
func (db *DB) scan(bucket, prefix, from string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		recent := db.recent(bucket, prefix, from)
		keys := slices.Sorted(maps.Keys(recent))
		yieldRecent := func() bool {
			key := keys[0]
			keys = keys[1:]
			return recent[key] == nil || yield(key, recent[key])
		}
		for rows := db.stored(bucket, prefix, from); len(rows) > 0; rows = db.stored(bucket, prefix, rows[len(rows)-1].key+"\x00") {
			for _, r := range rows {
				for len(keys) > 0 && keys[0] < r.key {
					if !yieldRecent() {
						return
					}
				}
				if _, replaced := recent[r.key]; !replaced && !yield(r.key, r.value) {
					return
				}
			}
		}
		for len(keys) > 0 {
			if !yieldRecent() {
				return
			}
		}
	}
}

// recent returns the uncommitted rows under prefix.
func (db *DB) recent(bucket, prefix, from string) map[string][]byte {
	db.mu.RLock()
	defer db.mu.RUnlock()
	rows := map[string][]byte{}
	for _, b := range []batch{db.frozen, db.filling} {
		for key, value := range b[bucket] {
			if key >= from && strings.HasPrefix(key, prefix) {
				rows[key] = value
			}
		}
	}
	return rows
}

// stored returns the next few committed rows under prefix.
func (db *DB) stored(bucket, prefix, from string) (rows []row) {
	db.Fail(db.bolt.View(func(tx *bbolt.Tx) error {
		b := tx.Bucket([]byte(bucket))
		if b == nil {
			return nil
		}
		cursor, size := b.Cursor(), 0
		for k, v := cursor.Seek([]byte(from)); k != nil && bytes.HasPrefix(k, []byte(prefix)) && size < scanStep; k, v = cursor.Next() {
			rows = append(rows, row{string(k), bytes.Clone(v)})
			size += len(k) + len(v)
		}
		return nil
	}))
	return rows
}
