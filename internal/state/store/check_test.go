package store

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// sampleFile has every kind of page: inline, branch, leaf, overflowing and free. Its last
// commit changes no row, since damage to its first pages makes bbolt take the one before.
func sampleFile(t *testing.T) (content []byte, rows map[string]string) {
	db := newDB(t)
	for round := range 3 {
		for i := range 150 {
			db.Put("many", fmt.Sprint(i*7%(100+round*30)), fmt.Appendf(nil, "%0*d", 5+round*20, i))
		}
		db.Put("many", fmt.Sprint(round), nil)
		db.Put("few", "a", []byte{byte(round)})
		db.Put("large", "b", []byte(strings.Repeat("c", 5000+round)))
		checkpoint(t, db)
	}
	checkpoint(t, db)
	return testkit.Must(os.ReadFile(db.bolt.Path()))[:usedSize(db)], rowsOf(db)
}

func usedSize(db *DB) (size int64) {
	_ = db.bolt.View(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	})
	return size
}

func rowsOf(db *DB) map[string]string {
	rows := map[string]string{}
	for _, bucket := range []string{"many", "few", "large"} {
		for key := range db.Scan(bucket, "") {
			rows[bucket+"/"+key] = string(db.Get(bucket, key))
		}
	}
	return rows
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	content, want := sampleFile(t)
	path := filepath.Join(t.TempDir(), "damaged.db")
	refused := 0
	try := func(what string, damaged []byte) {
		_ = os.Remove(path) // some file systems sync a file that is truncated and written again
		testkit.Must(0, os.WriteFile(path, damaged, 0o666))
		db, err := Open(path, true)
		if errors.Is(err, ErrDamaged) {
			refused++
			return
		}
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		defer db.Close()
		if !maps.Equal(rowsOf(db), want) {
			t.Fatalf("%s changed the rows unnoticed", what)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for at := range content {
		if isHeader := at%os.Getpagesize() < 80; isHeader || random.IntN(60) == 0 {
			bits := byte(1) << random.IntN(8)
			content[at] ^= bits
			try(fmt.Sprintf("flipping %#x at %d", bits, at), content)
			content[at] ^= bits
		}
	}
	for size := 0; size < len(content); size += 2048 {
		try(fmt.Sprint("cutting at ", size), content[:size])
	}
	if refused < 300 {
		t.Errorf("only %d were refused", refused)
	}
}

func TestFileWithoutASumGetsOne(t *testing.T) {
	db := newDB(t)
	testkit.Must(0, db.bolt.Update(func(tx *bbolt.Tx) error {
		return testkit.Must(tx.CreateBucket([]byte("few"))).Put([]byte("a"), []byte("old"))
	}))
	db = reopen(t, db)
	db.Put("few", "b", []byte("new"))
	checkpoint(t, db)
	if got := rowsOf(reopen(t, db)); len(got) != 2 {
		t.Errorf("rows %v", got)
	}
}

// Such a row is damage that came before the file had a sum.
func TestUndecodableRowIsRemembered(t *testing.T) {
	db := newDB(t)
	db.Put("few", "a", []byte{0xff})
	checkpoint(t, db)
	NewTable[int](db, "few").Get("a")
	path := db.bolt.Path()
	if !errors.Is(db.Err(), ErrDamaged) || db.Close() != nil {
		t.Fatalf("got %v", db.Err())
	}
	if _, err := Open(path, false); !errors.Is(err, ErrDamaged) {
		t.Errorf("opened again: %v", err)
	}
}
