package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sidecrawl/sidecrawl/parser"
)

func sampleEntries() []Entry {
	now := time.Unix(1e9, 1)
	links := Links{{URL: "https://a.example/one", Text: "One"}, {URL: "https://a.example/other", Kind: parser.Embed, Nofollow: true}}
	return []Entry{
		{Time: now, Opened: "first.warc.gz"},
		{Time: now, Visit: &Visit{URL: "https://a.example/", Status: 200, Start: now, Title: "\xff", Links: links}},
		{Time: now, Stop: "finished"},
	}
}

// sample returns a journal of sampleEntries, and where each ends.
func sample(tb testing.TB) (content []byte, ends []int) {
	tb.Helper()
	f := create(tb, filepath.Join(tb.TempDir(), "journal"), nil)
	defer f.Close()
	for _, e := range sampleEntries() {
		if _, err := f.Append(&e); err != nil {
			tb.Fatal(err)
		}
		ends = append(ends, int(f.Size()))
	}
	content, err := os.ReadFile(f.file.Name())
	if err != nil {
		tb.Fatal(err)
	}
	return content, ends
}

func create(tb testing.TB, path string, content []byte) *File {
	tb.Helper()
	_ = os.Remove(path) // some file systems sync a file that is truncated and written again
	if err := os.WriteFile(path, content, 0o666); err != nil {
		tb.Fatal(err)
	}
	f, err := OpenAppend(path)
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

// readAll also checks that each entry is found by its offset.
func readAll(t *testing.T, f *File) (entries []Entry, end int64, err error) {
	t.Helper()
	for e, err := range f.From(0) {
		if err != nil {
			return entries, end, err
		}
		if at, err := f.At(e.Offset); err != nil || e.Offset != end || !areEqual([]Entry{at}, []Entry{e.Entry}) {
			t.Fatalf("At(%d) = %v, %v; after %d, From gave %v", e.Offset, at, err, end, e)
		}
		entries, end = append(entries, e.Entry), e.End
	}
	return entries, end, nil
}

func areEqual(a, b []Entry) bool {
	return cmp.Equal(a, b, cmpopts.EquateEmpty(), cmpopts.EquateNaNs(), cmpopts.EquateComparable(Visit{}.Addr))
}

func TestEveryTornTailKeepsTheWholeEntries(t *testing.T) {
	content, ends := sample(t)
	path := filepath.Join(t.TempDir(), "journal")
	for length := range len(content) + 1 {
		f := create(t, path, content[:length])
		whole, _ := slices.BinarySearch(ends, length+1)
		want := sampleEntries()[:whole]
		got, end, err := readAll(t, f)
		if err != nil || !areEqual(got, want) {
			t.Fatalf("cut to %d bytes: %v, %v, want %v", length, got, err, want)
		}

		next := Entry{Stop: "stopped"}
		if err := f.Truncate(end); err != nil {
			t.Fatal(err)
		}
		offset, err := f.Append(&next)
		if got, _, readErr := readAll(t, f); errors.Join(err, readErr, f.Close()) != nil || offset != end || !areEqual(got, append(want, next)) {
			t.Fatalf("cut to %d bytes and appended to: %v, %v, %v", length, got, err, readErr)
		}
	}
}

// A damaged length in particular must not pass for a tail that was cut short.
func TestEveryChangedByteIsReported(t *testing.T) {
	content, ends := sample(t)
	path := filepath.Join(t.TempDir(), "journal")
	for i := range content {
		changed := slices.Clone(content)
		changed[i] ^= 0x40
		f := create(t, path, changed)
		whole, _ := slices.BinarySearch(ends, i+1)
		if got, _, err := readAll(t, f); !errors.Is(err, ErrTorn) || !areEqual(got, sampleEntries()[:whole]) {
			t.Errorf("byte %d changed: %d entries, %v, want %d and an error", i, len(got), err, whole)
		}
		_ = f.Close()
	}
}

func TestZerosAfterAPowerCutAreTorn(t *testing.T) {
	content, _ := sample(t)
	f := create(t, filepath.Join(t.TempDir(), "journal"), append(content, make([]byte, 4096)...))
	defer f.Close()
	if _, end, err := readAll(t, f); !errors.Is(err, ErrTorn) || end != int64(len(content)) {
		t.Errorf("read to %d of %d: %v", end, len(content), err)
	}
}

func FuzzFile(f *testing.F) {
	content, ends := sample(f)
	f.Add(content)
	f.Add(content[ends[0]+1:])
	f.Fuzz(func(t *testing.T, tail []byte) {
		file := create(t, filepath.Join(t.TempDir(), "journal"), slices.Concat(content, tail))
		defer file.Close()
		if got, end, _ := readAll(t, file); len(got) < len(ends) || end > file.Size() || !areEqual(got[:len(ends)], sampleEntries()) {
			t.Errorf("read to %d of %d: %v", end, file.Size(), got)
		}
	})
}

func FuzzLinks(f *testing.F) {
	packed, _ := sampleEntries()[1].Visit.Links.MarshalBinary()
	f.Add(packed)
	f.Add(packed[:len(packed)-1])
	f.Add([]byte{0, 9, 0, 0})
	f.Fuzz(func(t *testing.T, packed []byte) {
		var links, again Links
		if links.UnmarshalBinary(packed) != nil {
			return
		}
		repacked, _ := links.MarshalBinary()
		if err := again.UnmarshalBinary(repacked); err != nil || !slices.Equal(links, again) || len(repacked) > len(packed) {
			t.Errorf("%v came back as %v, %v, from %d bytes and not %d", links, again, err, len(repacked), len(packed))
		}
	})
}
