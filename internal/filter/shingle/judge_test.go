package shingle

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/parser"
)

func prose(key string, words int) string { return simweb.Words(simweb.Random(key), words) + "\n" }

func loadMemory(t *testing.T, path string) *Memory {
	t.Helper()
	m, err := LoadMemory(path)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestBarrenPages(t *testing.T) {
	const seen = "red green blue cyan amber violet\nwool silk linen cotton hemp jute\n"
	embed := func(u parser.URL) []parser.Link { return []parser.Link{{URL: u, Kind: parser.Embed}} }
	for name, test := range map[string]struct {
		url      parser.URL
		text     string
		links    []parser.Link
		isBarren bool
	}{
		"the same":                 {"http://a.example/2", seen, nil, true},
		"on a subdomain":           {"http://x.a.example/", seen, nil, true},
		"on another site":          {"http://b.example/", seen, nil, false},
		"a new sentence":           {"http://a.example/2", seen + "the ferry leaves at dawn", nil, false},
		"a date and a counter":     {"http://a.example/2", seen + "3 May 2031, 7001", nil, true},
		"a row of figures":         {"http://a.example/2", seen + "101 202 303 404 505", nil, false},
		"reshuffled words":         {"http://a.example/2", "violet amber cyan blue green red", nil, true},
		"an echo of the URL":       {"http://a.example/no/such/page/at/all", seen + "no such page at all", nil, true},
		"a new picture":            {"http://a.example/2", seen, embed("http://a.example/DSC1.JPG"), false},
		"an old picture elsewhere": {"http://a.example/2", seen, embed("http://a.example/x/logo.png?7"), true},
		"a new script":             {"http://a.example/2", seen, embed("http://a.example/7.js"), true},
	} {
		m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
		for range 2 {
			read(seen).Judge(m, "http://a.example/", embed("http://a.example/logo.png")...)
		}
		if _, got := read(test.text).Judge(m, test.url, test.links...); got != test.isBarren {
			t.Errorf("%s: barren is %t", name, got)
		}
	}
}

func TestMemorySurvivesGrowthAndSaving(t *testing.T) {
	path := filepath.Join(t.TempDir(), "phrases")
	m, text := loadMemory(t, path), NewText()
	countBarren := func() (count int) {
		for i := range 100 {
			text.Read([]byte(prose(fmt.Sprint(i), 400)))
			if _, isBarren := text.Judge(m, "http://a.example/"); isBarren {
				count++
			}
		}
		return count
	}
	if got := countBarren(); got != 0 || m.bits == firstBits {
		t.Fatalf("%d new pages were barren, in a memory of %d bits", got, m.bits)
	}
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	if err := os.Truncate(path, info.Size()-3); err != nil { // damage loses only what it touches
		t.Fatal(err)
	}
	m = loadMemory(t, path)
	if got := countBarren(); got < 90 { // a full bucket forgets
		t.Errorf("%d of 100 old pages were barren", got)
	}
}

func TestAPageCountsAPhraseOnce(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	for earlier := range 3 {
		m.begin()
		if first, again := m.see(7), m.see(7); first != earlier || again != earlier {
			t.Errorf("after %d pages, the counts are %d and %d", earlier, first, again)
		}
		m.end()
	}
}

func TestAMemoryOfTheFirstReleaseKeepsItsCounts(t *testing.T) {
	// It had four bits of count, and three more of the hash.
	var hash uint64 = 7
	spread := hash * prime
	saved := make([]byte, bucketSize<<firstBits)
	binary.LittleEndian.PutUint32(saved[spread>>(64-firstBits)*bucketSize:], uint32(spread>>(32-firstBits))&^0b11111|0b11100000|9)
	path := filepath.Join(t.TempDir(), "phrases")
	if err := os.WriteFile(path, saved, 0o666); err != nil {
		t.Fatal(err)
	}
	for earlier := 9; earlier < 20; earlier++ {
		m := loadMemory(t, path)
		m.begin()
		got := m.see(hash)
		m.end()
		if err := m.Save(path); err != nil || got != min(earlier, maxCount) {
			t.Fatalf("after %d pages the count is %d; saving: %v", earlier, got, err)
		}
	}
}
