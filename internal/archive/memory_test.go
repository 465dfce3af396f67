package archive_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestWritingKeepsNothingOfARecord(t *testing.T) {
	const visits, head = 4000, "HTTP/1.1 200 OK\r\n\r\n"
	w, err := archive.Create(t.TempDir(), "one.warc.gz", archive.Info{}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	composer, records := archive.NewComposer(), new(bytes.Buffer)
	heapAfter := func(count int) int64 {
		for i := range count {
			response := fmt.Append(nil, head, count, i)
			v := journal.Visit{URL: parser.URL(fmt.Sprintf("https://a.test/%d/%d", count, i)), Status: 200, Digest: archive.Digest(response[len(head):])}
			composer.Compose(records, &v, archive.Capture{Request: []byte("GET / HTTP/1.1\r\n\r\n"), Response: response, HeaderLen: len(head)})
			if err := w.Append(records.Bytes(), &v.Stored); err != nil {
				t.Fatal(err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heapAfter(10)
	if kept := (heapAfter(visits) - before) / visits; kept >= 16 {
		t.Errorf("%d bytes are kept for each visit", kept)
	}
	runtime.KeepAlive(composer)
}
