// Package storetest gives a part of the ledger a state of its own to be tested on.
package storetest

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Open returns an empty store, which is closed when the test ends.
func Open(tb testing.TB) *store.DB {
	tb.Helper()
	db, err := store.Open(filepath.Join(tb.TempDir(), "state.db"), false)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := errors.Join(db.Err(), db.Close()); err != nil {
			tb.Error(err)
		}
	})
	return db
}
