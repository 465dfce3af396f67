package archive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
	"github.com/sidecrawl/sidecrawl/parser"
)

// FuzzKey checks that no URL can break the line of the index that it starts.
func FuzzKey(f *testing.F) {
	f.Add("https://www.a.example:81/%20b/../%0a%25%ff?z=%7B&a")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := parser.ParseURL(raw)
		if err != nil {
			return
		}
		if key := archive.Key(u); key == "" || strings.ContainsFunc(key, func(c rune) bool { return c <= ' ' || c > '~' }) {
			t.Errorf("%s has the key %q", u, key)
		}
	})
}

func FuzzRecordAt(f *testing.F) {
	f.Add(warctest.Page("https://a.example/", "<p>"))
	const name = "a.warc.gz"
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), warctest.Gzip(text), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := archive.Open(dir, name)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if record, err := file.RecordAt(0); err == nil && (record.Length != file.Size || !strings.HasSuffix(text, string(record.Block)+"\r\n\r\n")) {
			t.Errorf("read %d of %d bytes, and the block %q", record.Length, file.Size, record.Block)
		}
	})
}
