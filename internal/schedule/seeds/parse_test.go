package seeds

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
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
	for _, typed := range []string{"", "7", "1.5", "01.02.2024", "domain", "me@a.example", "*.a.example", "/tmp.d/seeds", "ftp://a.example", "https://https://a.example", "http://a.example/ note"} {
		if got, err := Parse(typed); err == nil {
			t.Errorf("%q was taken for %s", typed, got.URL)
		}
	}
}

func TestFilesThatHoldNoSeeds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "seeds.csv")
	for text, want := range map[string]string{
		"host,tld\nxn--a.com,com\na.com,com\n": "<nil>",
		"host,tld\nxn--a.com,com\n":            "holds no seeds",
		"rank,domain\n":                        "holds no seeds",
		"#harmonicc_pos\t#host_rev\n1\tcom.facebook.www\n2\tcom.google\n": "holds reversed names",
		"gov.uk\ngov.pl\nedu.gov.ru\n":                                    "<nil>",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Listed(config.Seeds{File: path}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}
