package sortedfile

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func save(t *testing.T, records []string) (path string, content []byte) {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out)
	var err error
	for _, record := range slices.Sorted(slices.Values(records)) {
		err = errors.Join(err, w.Add([]byte(record)))
	}
	path = filepath.Join(t.TempDir(), "sorted")
	if err := errors.Join(err, w.Close(), os.WriteFile(path, out.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path, out.Bytes()
}

func merged(paths []string, prefix string) (records []string, err error) {
	err = Merge(paths, []byte(prefix), func(record []byte) error {
		records = append(records, string(record))
		return nil
	})
	return records, err
}

func TestMergeAgreesWithAFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var paths, all []string
	for _, count := range []int{0, 1, 3000, 800} {
		records := make([]string, count)
		for i := range records { // few keys, so that equal records span blocks
			records[i] = fmt.Sprint(random.IntN(40)) + strings.Repeat("x", random.IntN(3)*300)
		}
		path, _ := save(t, records)
		paths, all = append(paths, path), append(all, records...)
	}
	slices.Sort(all)
	prefixes := []string{"", "/", "z", "7x"}
	for i := range 45 {
		prefixes = append(prefixes, fmt.Sprint(i))
	}
	for _, prefix := range prefixes {
		want := slices.DeleteFunc(slices.Clone(all), func(record string) bool { return !strings.HasPrefix(record, prefix) })
		if got, err := merged(paths, prefix); err != nil || !slices.Equal(got, want) {
			t.Errorf("prefix %q: %d records, want %d: %v", prefix, len(got), len(want), err)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	path, content := save(t, []string{"alpha", "beta", strings.Repeat("gamma", 5000), "omega"})
	for i := range content {
		flipped := bytes.Clone(content)
		flipped[i] ^= 0x10
		for kind, damaged := range map[string][]byte{"a flip": flipped, "a cut": content[:i]} {
			if err := os.WriteFile(path, damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			if got, err := merged([]string{path}, ""); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s at byte %d of %d gave %d records and %v", kind, i, len(content), len(got), err)
			}
		}
	}
}
