package store

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"
)

func TestMapKeepsTheLastValueOfEachHash(t *testing.T) {
	const each = 5000 // more than a block holds
	path := filepath.Join(t.TempDir(), "state.db")
	for run := range int64(3) {
		db, err := Open(path, false)
		if err != nil {
			t.Fatal(err)
		}
		m := NewMap(db, "map")
		var readers sync.WaitGroup
		for n := run * each; n < (run+1)*each; n++ {
			m.Put(uint64(n), -1)
			m.Put(uint64(n), n<<32)
			if n%each == each/2 {
				readers.Go(func() {
					if value, ok := m.Get(uint64(n)); !ok || value != n<<32 {
						t.Errorf("beside the writer, %d has %d, %t", n, value, ok)
					}
				})
			}
		}
		db.Freeze()
		readers.Wait()
		for n := range (run+1)*each + 1 {
			if value, ok := m.Get(uint64(n)); ok != (n < (run+1)*each) || ok && value != n<<32 {
				t.Fatalf("in run %d, %d has %d, %t", run, n, value, ok)
			}
		}
		if err := errors.Join(db.Commit(), db.Close()); err != nil {
			t.Fatal(err)
		}
	}
}
