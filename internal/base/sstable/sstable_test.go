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

func scanned(prefix string, paths ...string) (records [][]byte, err error) {
	err = Scan(paths, []byte(prefix), func(record []byte) error {
		records = append(records, record)
		return nil
	})
	return records, err
}

func TestScanAgreesWithAFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		paths []string
		all   [][]byte
	)
	for _, size := range []struct{ count, longest int }{{0, 0}, {1, 0}, {5000, 10}, {3000, 600}, {70, 3 * blockSize}} {
		records := sortedRecords(random, size.count, size.longest)
		paths, all = append(paths, writeTable(t, records)), append(all, records...)
	}
	slices.SortFunc(all, bytes.Compare)
	prefixes := []string{"", "/", "~", "55!", "7 "}
	for i := range 100 {
		prefixes = append(prefixes, fmt.Sprint(i), string(all[random.IntN(len(all))]))
	}
	for _, prefix := range prefixes {
		first, _ := slices.BinarySearchFunc(all, []byte(prefix), bytes.Compare)
		end, _ := slices.BinarySearchFunc(all, []byte(prefix+"\xff"), bytes.Compare)
		if got, err := scanned(prefix, paths...); err != nil || !slices.EqualFunc(got, all[first:end], bytes.Equal) {
			t.Errorf("prefix %.10q: %d records, want %d: %v", prefix, len(got), end-first, err)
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
			if _, err := scanned("", path); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at byte %d of %d: %v", at, len(content), err)
			}
		}
	}
}
