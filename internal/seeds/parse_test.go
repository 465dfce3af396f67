package seeds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/journal"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]journal.Seed{
		"HTTP://A.example/x#y":      {URL: "http://a.example/x"},
		"http://intranet":           {URL: "http://intranet/"},
		"Bücher。example":            {URL: "https://xn--bcher-kva.example/", Bare: true},
		"//a.example:81":            {URL: "https://a.example:81/", Bare: true},
		"a.example/?to=http://b.ex": {URL: "https://a.example/?to=http://b.ex", Bare: true},
		"192.0.2.1":                 {URL: "https://192.0.2.1/", Bare: true},
	} {
		if got, err := Parse(" " + typed + "\t"); err != nil || got != want {
			t.Errorf("%q gave %+v, %v", typed, got, err)
		}
	}
	for _, typed := range []string{"", "7", "1.5", "01.02.2024", "domain", "me@a.example", "*.a.example", "/tmp.d/seeds", "ftp://a.example", "http://a.example/ note"} {
		if got, err := Parse(typed); err == nil {
			t.Errorf("%q was taken for %s", typed, got.URL)
		}
	}
}

func TestEmptyFileIsAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seeds.csv")
	if err := os.WriteFile(path, []byte("rank,domain\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Listed(config.Seeds{File: path}); err == nil || !strings.HasSuffix(err.Error(), "holds no seeds") {
		t.Errorf("a header alone gave %v", err)
	}
}
