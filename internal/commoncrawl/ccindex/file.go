package ccindex

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// file is a Parquet file of which only the footer has been read.
type file struct {
	client   *download.Client
	location string
	parquet  *parquet.File
	fetched  window // the span that was read last
}

// window is the part of a file that is in memory.
type window struct {
	start   int64
	content []byte
}

func (w window) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(w.content).ReadAt(p, offset-w.start)
}

func open(ctx context.Context, client *download.Client, location string, longestFooter *atomic.Int64) (*file, error) {
	f := &file{client: client, location: location}
	// A cached footer follows its offset in the file.
	if cached, err := os.ReadFile(f.footerCache()); err == nil && len(cached) > 8 {
		if f.parse(window{int64(binary.LittleEndian.Uint64(cached)), cached[8:]}) == nil {
			return f, nil
		}
	}
	footer, err := f.fetchFooter(ctx, longestFooter)
	if err != nil {
		return nil, err
	}
	if err := f.parse(footer); err != nil {
		return nil, fmt.Errorf("%s: footer at byte %d: %w", location, footer.start, err)
	}
	if download.IsURL(location) {
		cached := append(binary.LittleEndian.AppendUint64(nil, uint64(footer.start)), footer.content...)
		_ = atomicfile.WriteBytes(f.footerCache(), cached) // without a cache it is only slower
	}
	return f, nil
}

func (f *file) footerCache() string { return f.client.CachePath(f.location) + ".footer" }

// fetchFooter reads as much of the file's end as the longest footer so far took, and a
// little more. The files of an index are alike, so most need no second request.
func (f *file) fetchFooter(ctx context.Context, longest *atomic.Int64) (footer window, err error) {
	const trailerSize = 8
	tail, size, err := f.client.Tail(ctx, f.location, trailerSize+longest.Load()*9/8)
	if err != nil {
		return footer, err
	}
	if len(tail) < trailerSize || !bytes.HasSuffix(tail, []byte("PAR1")) {
		return footer, fmt.Errorf("%s is cut short at byte %d, or is not Parquet", f.location, size)
	}
	length := trailerSize + int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	if lacking := length - int64(len(tail)); lacking > 0 {
		head, err := f.client.Section(ctx, f.location, size, size-length, lacking)
		if err != nil {
			return footer, err
		}
		tail = append(head, tail...)
	}
	longest.Store(max(longest.Load(), length)) // a lost update costs one request
	return window{size - length, tail[int64(len(tail))-length:]}, nil
}

func (f *file) parse(footer window) (err error) {
	size := footer.start + int64(len(footer.content))
	f.parquet, err = parquet.OpenFile(footer, size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for i, group := range f.parquet.RowGroups() { // memory is allocated by this count
		if chunk := f.chunk(group, hostColumn); chunk != nil && chunk.NumValues() != group.NumRows() {
			return fmt.Errorf("row group %d has %d rows but %d host names", i, group.NumRows(), chunk.NumValues())
		}
	}
	return checkColumns(f.parquet.Schema())
}

// chunk returns a row group's part of a column, or nil if the file has no such column.
func (f *file) chunk(group parquet.RowGroup, column string) *parquet.FileColumnChunk {
	leaf, ok := f.parquet.Schema().Lookup(column)
	if !ok {
		return nil
	}
	return group.ColumnChunks()[leaf.ColumnIndex].(*parquet.FileColumnChunk)
}

// metadata returns what the footer says of a chunk, which parquet-go keeps to itself.
func (f *file) metadata(group parquet.RowGroup, chunk *parquet.FileColumnChunk) *format.ColumnMetaData {
	return &f.parquet.Metadata().RowGroups[slices.Index(f.parquet.RowGroups(), group)].Columns[chunk.Column()].MetaData
}

// values fetches a chunk and calls use for each of its values that is not null.
func (f *file) values(ctx context.Context, group parquet.RowGroup, column string, use func(row int, v parquet.Value)) error {
	chunk := f.chunk(group, column)
	if chunk == nil {
		return nil
	}
	place := f.place(group, chunk)
	if err := f.fetch(ctx, group, place); err != nil {
		return err
	}
	pages := chunk.PagesFrom(f.fetched)
	defer pages.Close()
	if err := readPages(pages, int(group.NumRows()), use); err != nil {
		return fmt.Errorf("%s: column %s at byte %d: %w", f.location, column, place.start, err)
	}
	return nil
}

func readPages(pages parquet.Pages, rows int, use func(row int, v parquet.Value)) error {
	var batch [512]parquet.Value
	for row := 0; row < rows; {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("it ends after %d of %d rows", row, rows)
		}
		if err != nil {
			return err
		}
		for values := page.Values(); err == nil; {
			var n int
			n, err = values.ReadValues(batch[:])
			for _, v := range batch[:min(n, rows-row)] {
				if !v.IsNull() {
					use(row, v)
				}
				row++
			}
		}
		parquet.Release(page)
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}
