package ccindex

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// span is a range of a file's bytes.
type span struct{ start, end int64 }

func (s span) size() int64           { return s.end - s.start }
func (s span) holds(other span) bool { return s.start <= other.start && other.end <= s.end }

func (f *file) place(group parquet.RowGroup, chunk *parquet.FileColumnChunk) span {
	metadata := f.metadata(group, chunk)
	start := cmp.Or(metadata.DictionaryPageOffset, metadata.DataPageOffset)
	return span{start, start + metadata.TotalCompressedSize}
}

// spans returns the requests that tallying a row group takes. Each waits for its turn, so
// chunks share one if what lies between them is smaller than they are.
func (f *file) spans(group parquet.RowGroup) (joined []span) {
	var chunks []span
	for _, column := range []string{hostColumn, statusColumn, timeColumn, lengthColumn, mimeColumn, languageColumn} {
		if chunk := f.chunk(group, column); chunk != nil {
			chunks = append(chunks, f.place(group, chunk))
		}
	}
	slices.SortFunc(chunks, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, next := range chunks {
		last := len(joined) - 1
		if last >= 0 && next.start-joined[last].end <= joined[last].size()+next.size() {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// cost returns the bytes that tallying a row group reads.
func (f *file) cost(group parquet.RowGroup) (size int64) {
	for _, s := range f.spans(group) {
		size += s.size()
	}
	return size
}

// fetch brings a chunk into memory, with those that share its request.
func (f *file) fetch(ctx context.Context, group parquet.RowGroup, chunk span) error {
	if (span{f.fetched.start, f.fetched.start + int64(len(f.fetched.content))}).holds(chunk) {
		return nil
	}
	wanted := chunk
	for _, s := range f.spans(group) {
		if s.holds(chunk) {
			wanted = s
		}
	}
	content, err := f.client.Section(ctx, f.location, f.parquet.Size(), wanted.start, wanted.size())
	if errors.Is(err, download.ErrChanged) {
		_ = os.Remove(f.footerCache())
	}
	f.fetched = window{wanted.start, content}
	return err
}
