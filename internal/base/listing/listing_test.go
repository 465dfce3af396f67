package listing

import (
	"bytes"
	"encoding/json"
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
)

type row struct {
	Name  string    `json:"name" parquet:"name"`
	N     int64     `json:"n" parquet:"n"`
	Share float64   `json:"share" parquet:"share"`
	Maybe *int64    `json:"maybe,omitempty" parquet:"maybe"`
	When  time.Time `json:"when,omitzero" parquet:"when"`
}

func printed(t *testing.T, format Format, rows []row, omitted ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter[row](&out, format, omitted...)
	for _, r := range rows {
		if err := w.Write(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestText(t *testing.T) {
	rows := []row{{"a,b", -1, 35468160, new(int64(0)), time.Unix(0, 0).UTC()}, {"=1\t\x1b[2J", 22, 1.5e-9, nil, time.Time{}}}
	for _, test := range []struct {
		format  Format
		rows    []row
		omitted []string
		want    string
	}{
		{CSV, rows, nil, "name,n,share,maybe,when\n\"a,b\",-1,35468160,0,1970-01-01T00:00:00Z\n'=1\\t\\x1b[2J,22,1.5e-09,,\n"},
		{Table, rows, []string{"maybe", "when"}, "name         n   share\na,b          -1  35468160\n=1\\t\\x1b[2J  22  1.5e-09\n"},
		{JSONL, rows[1:], nil, `{"name":"=1\t\u001b[2J","n":22,"share":1.5e-9}` + "\n"},
		{CSV, nil, []string{"n"}, "name,share,maybe,when\n"},
		{JSON, nil, nil, "[]\n"},
		{JSONL, nil, nil, ""},
	} {
		if diff := cmp.Diff(test.want, string(printed(t, test.format, test.rows, test.omitted...))); diff != "" {
			t.Errorf("%s: %s", test.format, diff)
		}
	}
}

func TestRoundTrips(t *testing.T) {
	for _, count := range []int{0, 1, batchRows, 2*batchRows + 1} {
		rows := make([]row, count)
		for i := range rows {
			rows[i] = (row{"é\n", int64(i), 1 / float64(i+1), nil, time.Unix(int64(i), 0)})
			if i%2 == 0 {
				rows[i].Maybe = new(int64(i))
			}
		}
		var fromJSON []row
		jsonErr := json.Unmarshal(printed(t, JSON, rows), &fromJSON)
		file := printed(t, Parquet, rows)
		fromParquet, err := parquet.Read[row](bytes.NewReader(file), int64(len(file)))
		if diff := cmp.Diff(rows, fromJSON) + cmp.Diff(rows, fromParquet); diff != "" || err != nil || jsonErr != nil {
			t.Errorf("%d rows: %v, %v\n%s", count, jsonErr, err, diff)
		}
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestWriteErrorsSurface(t *testing.T) {
	for _, format := range []Format{Table, JSON, JSONL, CSV, Parquet} {
		w := NewWriter[row](closedPipe{}, format)
		if err := errors.Join(w.Write(row{}), w.Close()); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("%s: error = %v", format, err)
		}
	}
}

func TestCrawledTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"plain é": "plain é", "a-b": "a-b", "+1": "'+1", "-x": "'-x", "@sum": "'@sum", "  =1": "'  =1",
		"\r=1": `\r=1`, "a\u202eb": `a\u202eb`, "\u009b": `\u009b`, "\xff": "\uFFFD", "": "",
	} {
		if got := inert(text); got != want {
			t.Errorf("inert(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormatFlag(t *testing.T) {
	var format Format
	if err := format.Set("CSV"); err != nil || format != CSV || format.Set("xml") == nil {
		t.Errorf("format = %q, %v", format, err)
	}
}
