package export

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/inspect/pagetext"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// members writes records that come as gzip members. A file whose name does not end in .gz gets them unpacked.
type members struct {
	w        io.Writer
	unpacker *gzip.Reader // nil if they stay packed
}

func newMembers(w io.Writer, name string) members {
	if compressionOf(name) == gzipEnding {
		return members{w: w}
	}
	return members{w, new(gzip.Reader)}
}

func (m members) write(parts ...[]byte) (err error) {
	for _, packed := range parts {
		if m.unpacker == nil {
			_, err = m.w.Write(packed)
		} else if err = m.unpacker.Reset(bytes.NewReader(packed)); err == nil {
			_, err = m.unpacker.WriteTo(m.w)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wetFile is a conversion record for each page, as in Common Crawl's WET files.
type wetFile struct {
	members
	composer *archive.Composer
}

func newWET(w io.Writer, name string) (*wetFile, error) {
	out := &wetFile{newMembers(w, name), archive.NewWETComposer()}
	now := time.Now()
	return out, out.write(out.composer.Info(filepath.Base(name), now, fmt.Sprintf(
		"Software-Info: sidecrawl/%s\r\nExtracted-Date: %s\r\nrobots: obey\r\ndescription: The text of the latest capture of each page of a crawl\r\n",
		version.Number, now.UTC().Format(http.TimeFormat))))
}

func (out *wetFile) add(_ *crawllog.Page, d *Document) error {
	text := d.Text + "\n"
	if d.Title != "" {
		text = d.Title + "\n" + text
	}
	return out.write(out.composer.Conversion(archive.Conversion{URL: d.URL, Date: d.Date, Of: d.ID, Language: pagetext.ThreeLetterCode(d.Language), Text: text}))
}

func (*wetFile) Close() error { return nil }

// warcFile is the records of each page's visit, as they are stored, unless a revisit needs mending.
type warcFile struct {
	members
	files   files
	written hashtable.Table // the entries of the responses
	mender  *archive.Mender
}

func newWARC(w io.Writer, name string, dir folder.Dir, log *crawllog.Log) (*warcFile, error) {
	out := &warcFile{members: newMembers(w, name), files: files{dir: dir, log: log}, mender: archive.NewMender()}
	return out, out.write(archive.NewComposer().Info(filepath.Base(name), time.Now(), fmt.Sprintf(
		"software: sidecrawl/%s\r\nformat: WARC File Format 1.1\r\nrobots: obey\r\ndescription: The latest capture of chosen pages of a crawl\r\n", version.Number)))
}

func (out *warcFile) add(p *crawllog.Page, _ *Document) error {
	v := p.Visit
	file, err := out.files.of(v)
	if err != nil {
		return err
	}
	records, err := file.Members(v.Stored)
	if err != nil {
		return err
	}
	if v.Original == nil {
		out.written.Put(uint64(p.Entry), 1)
	}
	if v.Original == nil || out.written.Get(uint64(v.Original.Entry)) != 0 {
		return out.write(records)
	}
	revisit, err := out.files.capture(v)
	if err != nil {
		return err
	}
	_, mended, err := out.mender.Mend(revisit, func() (*archive.Record, error) { return out.files.original(v) })
	if err != nil {
		return err
	}
	start := revisit.Offset - v.Stored.Offset
	return out.write(records[:start], mended, records[start+revisit.Length:])
}

func (out *warcFile) Close() error {
	out.files.Close()
	return nil
}
