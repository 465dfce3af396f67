package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteIsAllOrNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	path := filepath.Join(dir, "file")
	expect := func(want string, files int) {
		t.Helper()
		got, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); string(got) != want || len(entries) != files {
			t.Errorf("the file holds %.20q among %v, want %q among %d", got, entries, want, files)
		}
	}
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	expect("old", 1)

	failure := errors.New("gave up")
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		expect("old", 2)
		return errors.Join(err, failure)
	})
	if !errors.Is(err, failure) {
		t.Errorf("Write = %v", err)
	}
	expect("old", 1)

	left := os.WriteFile(filepath.Join(dir, ".file.tmp"), []byte("left by a kill"), 0o666)
	if err := errors.Join(left, WriteBytes(path, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	expect("new", 1)
}
