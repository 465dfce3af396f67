package export

import (
	"encoding/json"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
)

// jsonLines is a document a line, compressed as a whole or not at all.
type jsonLines struct {
	encoder    *json.Encoder
	compressor io.WriteCloser // may be nil
}

func newJSONL(w io.Writer, compression string) (_ *jsonLines, err error) {
	out := new(jsonLines)
	switch compression {
	case gzipEnding:
		out.compressor = gzip.NewWriter(w)
		w = out.compressor
	case zstdEnding:
		out.compressor, err = zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		w = out.compressor
	}
	out.encoder = json.NewEncoder(w)
	out.encoder.SetEscapeHTML(false)
	return out, err
}

func (out *jsonLines) add(_ *crawllog.Page, d *Document) error { return out.encoder.Encode(d) }

func (out *jsonLines) Close() error {
	if out.compressor == nil {
		return nil
	}
	return out.compressor.Close()
}

// groupBytes is how much text a row group holds, and so how much waits in memory.
const groupBytes = 64 << 20

type parquetFile struct {
	*parquet.GenericWriter[Document]
	waiting int
}

func newParquet(w io.Writer) *parquetFile {
	// Bounds would copy whole texts into the footer, which stays in memory to the end.
	return &parquetFile{GenericWriter: parquet.NewGenericWriter[Document](w, parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("text"))}
}

func (out *parquetFile) add(_ *crawllog.Page, d *Document) error {
	const otherColumns = 300 // bytes, about
	if _, err := out.Write([]Document{*d}); err != nil {
		return err
	}
	out.waiting += len(d.Text) + otherColumns
	if out.waiting < groupBytes {
		return nil
	}
	out.waiting = 0
	return out.Flush()
}
