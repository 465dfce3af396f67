package sstable

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func writeTable(t *testing.T, records [][]byte) string {
	t.Helper()
	var out bytes.Buffer
	path := filepath.Join(t.TempDir(), "table")
	if err := errors.Join(Write(&out, slices.Values(records)), os.WriteFile(path, out.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func sortedRecords(random *rand.Rand, count, longest int) (records [][]byte) {
	for range count {
		records = append(records, fmt.Appendf(nil, "%d%*s", random.IntN(count), random.IntN(3)*longest/2, ""))
	}
	slices.SortFunc(records, bytes.Compare)
	return records
}

func TestSeekAgreesWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []struct{ count, longest int }{{0, 0}, {1, 0}, {5000, 10}, {3000, 600}, {70, 3 * blockSize}} {
		records := sortedRecords(random, size.count, size.longest)
		table, err := Open(writeTable(t, records))
		if err != nil {
			t.Fatal(err)
		}
		defer table.Close()
		for i, key := range slices.Concat([][]byte{nil, []byte("~"), []byte("55!")}, records) {
			first, _ := slices.BinarySearchFunc(records, key, bytes.Compare)
			want := records[first:]
			if i > 2 {
				want = want[:min(len(want), 4)]
			}
			cursor := table.Seek(key)
			for _, record := range want {
				if got, ok := cursor.Next(); !ok || !bytes.Equal(got, record) {
					t.Fatalf("%+v: after seeking %.10q: got %.10q, want %.10q", size, key, got, record)
				}
			}
			if _, more := cursor.Next(); more != (first+len(want) < len(records)) || table.Err() != nil {
				t.Fatalf("%+v: after seeking %.10q: more is %v, error %v", size, key, more, table.Err())
			}
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	path := writeTable(t, sortedRecords(rand.New(rand.NewPCG(3, 4)), 300, 200))
	whole, _ := os.ReadFile(path)
	for at := len(whole) - 1; at >= 0; at -= 7 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x90
		for _, content := range [][]byte{flipped, whole[:at]} {
			if err := os.WriteFile(path, content, 0o666); err != nil {
				t.Fatal(err)
			}
			table, err := Open(path)
			if err == nil {
				for cursor, more := table.Seek(nil), true; more; {
					_, more = cursor.Next()
				}
				err = errors.Join(table.Err(), table.Close())
			}
			if !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at byte %d of %d: %v", at, len(content), err)
			}
		}
	}
}
