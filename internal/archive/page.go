package archive

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxDecoded bounds a page's body once it is decompressed.
const maxDecoded = 1 << 30

// ErrNotStored reports a URL of which the archive has no capture.
var ErrNotStored = errors.New("not in the archive")

// Page is a capture with its payload, wherever that is stored.
type Page struct {
	URL       parser.URL `json:"url"`
	Date      time.Time  `json:"date"`
	Status    int        `json:"status"`
	Mime      string     `json:"mime"`
	Digest    string     `json:"digest"`
	Truncated string     `json:"truncated,omitempty"`
	File      string     `json:"file"`
	Offset    int64      `json:"offset"`
	// Header is a 304's laid over the original's, as a cache would have it.
	Header   http.Header `json:"header"`
	Original *Page       `json:"original,omitempty"` // if this is a revisit
	Captures []time.Time `json:"captures,omitempty"` // of this URL, oldest first

	RawHeader []byte `json:"-"` // as it was received
	Payload   []byte `json:"-"` // without chunk framing, still content-encoded
}

// Load returns the page as it was last seen at or before a time or, if that is zero,
// at all. A server's "not now" hides no earlier answer.
func Load(dir folder.Dir, u parser.URL, at time.Time) (*Page, error) {
	if err := CheckFolder(dir); err != nil {
		return nil, err
	}
	all, err := Find(dir, u)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s is %w; sidecrawl why tells the reason", u, ErrNotStored)
	}
	var best *Located
	var dates []time.Time
	for i, l := range all {
		dates = append(dates, l.Date.UTC().Truncate(time.Microsecond))
		if (at.IsZero() || !dates[i].After(at)) && (best == nil || !l.isTransient() || best.isTransient()) {
			best = &all[i]
		}
	}
	if best == nil {
		return nil, fmt.Errorf("%s was first captured later, at %s", u, dates[0].Format(time.RFC3339))
	}
	page, record, err := load(dir, *best)
	if err != nil {
		return nil, err
	}
	page.Captures = dates
	if best.IsRevisit() {
		err = page.resolve(dir, parser.URL(record.Header.Get(gowarc.WarcRefersToTargetURI)))
	}
	return page, err
}

func (l Located) isTransient() bool { return (&journal.Visit{Status: l.Status}).IsTransient() }

func load(dir folder.Dir, l Located) (*Page, *Record, error) {
	f, err := Open(dir.WARC(), l.Filename)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil, fmt.Errorf("%s is stored in %s, which is no longer in %s", l.URL, l.Filename, dir.WARC())
	}
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	record, err := f.captureAt(l.Offset)
	if err != nil {
		return nil, nil, err
	}
	a, err := record.Answer(f.Name)
	if err != nil || a.URL != l.URL || a.Digest != l.Digest {
		return nil, nil, f.fault(l.Offset, fmt.Errorf("the record is not the capture of %s that should be there", l.URL))
	}
	return &Page{
		URL: a.URL, Date: a.Date, Status: a.Response.Status, Mime: l.Mime, Digest: a.Digest, File: f.Name, Offset: l.Offset,
		Truncated: record.Header.Get(gowarc.WarcTruncated),
		Header:    a.Response.Header, RawHeader: record.message()[:a.Response.HeaderLen], Payload: a.Response.Payload,
	}, record, nil
}

// resolve gives a revisit the payload that was stored under the URL it refers to.
func (p *Page) resolve(dir folder.Dir, refersTo parser.URL) error {
	all, err := Find(dir, refersTo)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(l Located) bool { return !l.IsRevisit() && l.Digest == p.Digest })
	if i < 0 {
		return fmt.Errorf("%s is a revisit of %s, which is not in the archive", p.URL, refersTo)
	}
	if p.Original, _, err = load(dir, all[i]); err != nil {
		return err
	}
	p.Payload = p.Original.Payload
	if p.Status == http.StatusNotModified {
		header := p.Original.Header.Clone()
		for name, values := range p.Header {
			if name != "Content-Length" && name != "Content-Encoding" { // these describe the stored payload
				header[name] = values
			}
		}
		p.Header = header
	}
	p.Mime = cmp.Or(parser.Response{Header: p.Header}.MediaType(), p.Original.Mime)
	return nil
}

// Body returns the payload without its content coding. With an error it still returns
// the part that could be decoded.
func (p *Page) Body() ([]byte, error) {
	return new(wire.Decoder).Decode(&wire.Response{Header: p.Header, Payload: p.Payload}, maxDecoded)
}
