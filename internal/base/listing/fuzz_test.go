package listing

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"
	"unicode"
)

// FuzzCSV checks that any text stays one cell, on one line, and no formula.
func FuzzCSV(f *testing.F) {
	f.Add(" =cmd|'a'!A1,\"\r\n\x1b[2J\xff")
	type row struct {
		Text  string `json:"text"`
		After int    `json:"after"`
	}
	f.Fuzz(func(t *testing.T, text string) {
		var out bytes.Buffer
		w := NewWriter[row](&out, CSV)
		if w.Write(row{text, 7}) != nil || w.Close() != nil {
			t.Fatal("writing to memory failed")
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][1] != "7" {
			t.Fatalf("%q, %v", rows, err)
		}
		if cell := strings.TrimSpace(rows[1][0]); strings.ContainsFunc(cell, unicode.IsControl) || strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("the cell is %q", cell)
		}
	})
}
