package extsort

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestSortsAtAnyMemory(t *testing.T) {
	dir := t.TempDir()
	// Few letters, zero among them, give shared prefixes and records that differ only in padding.
	records := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 255}), 0, 12), 0, 60)
	testkit.Property(t, func(t *rapid.T) {
		s := New(dir, rapid.SampledFrom([]int{0, 200, 1 << 20}).Draw(t, "memory"))
		var want [][]byte
		for round := range 2 {
			added := records.Draw(t, "records")
			if rapid.Bool().Draw(t, "one longer than a block") {
				added = append(added, bytes.Repeat([]byte{1}, blockSize+1))
			}
			start := make([]byte, rapid.SampledFrom([]int{0, 0, 7, 250}).Draw(t, "shared start"))
			for i := range added {
				added[i] = slices.Concat(start, added[i])
			}
			for _, record := range added {
				s.Add(record)
			}
			for range s.All() {
				break
			}
			var got [][]byte
			for record := range s.All() {
				got = append(got, bytes.Clone(record))
			}
			want = append(want, added...)
			slices.SortFunc(want, bytes.Compare)
			if !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("round %d: got %.20x, want %.20x", round, got, want)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
			t.Fatalf("left behind: %v, %v", left, err)
		}
	})
}

func TestFailedSpillYieldsNothing(t *testing.T) {
	s := New(filepath.Join(t.TempDir(), "missing"), 0)
	s.Add([]byte("b"))
	s.Add([]byte("a"))
	for record := range s.All() {
		t.Errorf("got %q from a sorter that lost records", record)
	}
	if err := s.Close(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Close = %v", err)
	}
}

func TestDamagedRunIsAnError(t *testing.T) {
	for name, damage := range map[string]func(*os.File) error{
		"changed": func(f *os.File) error { _, err := f.WriteAt([]byte("?"), 20); return err },
		"cut":     func(f *os.File) error { return f.Truncate(20) },
	} {
		s := New(t.TempDir(), 0)
		s.Add([]byte("a record"))
		s.Add([]byte("another"))
		if err := damage(s.file); err != nil {
			t.Fatal(err)
		}
		if got := slices.Collect(s.All()); s.Close() == nil {
			t.Errorf("%s: got %q and no error", name, got)
		}
	}
}
