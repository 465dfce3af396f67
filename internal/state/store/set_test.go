package store

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestSetKeepsWhatWasAddedBeforeAndAfterAsking(t *testing.T) {
	const each = 5000 // more than a block holds
	path := filepath.Join(t.TempDir(), "state.db")
	for run := range uint64(3) {
		db, err := Open(path, false)
		if err != nil {
			t.Fatal(err)
		}
		set := NewSet(db, "set")
		for n := range uint64(each) {
			set.Add(run*each + n)
			if n == each/2 && set.Has(run*each+n+1) {
				t.Errorf("run %d has a hash before it was added", run)
			}
		}
		for n := range (run + 1) * each {
			if !set.Has(n) {
				t.Fatalf("run %d lacks %d", run, n)
			}
		}
		db.Freeze()
		if err := errors.Join(db.Commit(), db.Close()); err != nil {
			t.Fatal(err)
		}
	}
}
