package config

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestReferenceHasEveryKey reads the tables of docs/config.md back as a config.
func TestReferenceHasEveryKey(t *testing.T) {
	page, err := os.ReadFile("../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	var asTOML strings.Builder
	table, listed := "", map[string]bool{}
	for _, match := range regexp.MustCompile("(?m)^### `\\[(.+)\\]`|^\\| `(\\w+)` \\| `([^`]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		if match[1] != "" {
			table = match[1] + "."
			continue
		}
		listed[table+match[2]] = true
		asTOML.WriteString(table + match[2] + " = " + match[3] + "\n")
	}
	for key, kind := range keys() {
		if !isTable(kind) && !listed[key] {
			t.Errorf("%s has no row", key)
		}
	}
	got, err := file{"docs/config.md", asTOML.String()}.decode()
	if err != nil {
		t.Fatal(err)
	}
	// Tables that are used only when present are given empty, for their defaults.
	var tables strings.Builder
	for key, kind := range keys() {
		if isTable(kind) {
			tables.WriteString("[" + key + "]\n")
		}
	}
	want, err := file{"defaults", tables.String()}.decode()
	if err != nil {
		t.Fatal(err)
	}
	wantSameMeaning(t, want, got)
}
