package ingest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxBody is the most that a payload is decompressed to.
const maxBody = 2 * warcscan.MaxBlock

// converter turns records into visits.
type converter struct {
	decoder   wire.Decoder
	extractor parser.Extractor
	wat       wat
}

func isResponse(r warcscan.Record) bool { return strings.EqualFold(r.Field("WARC-Type"), "response") }

// visit returns nil for a record that tells of no answer from the web. An error is a
// [*warcscan.Damage].
func (c *converter) visit(r warcscan.Record) (v *journal.Visit, err error) {
	switch kind := strings.ToLower(r.Field("WARC-Type")); kind {
	case "metadata":
		if strings.HasPrefix(r.Field("Content-Type"), "application/json") {
			v, err = c.fromWAT(r.Block)
		}
	case "response", "revisit", "resource":
		v, err = newVisit(r.Field)
		if v != nil {
			err = c.fromBlock(v, kind, r)
		}
	}
	if err != nil {
		return nil, &warcscan.Damage{Offset: r.Offset, Err: fmt.Errorf("%.200s: %w", r.Field("WARC-Target-URI"), err)}
	}
	return v, nil
}

// newVisit reads the WARC fields of a capture. It returns nil for one that is not of
// the web, such as a DNS answer or a crawler's log.
func newVisit(field func(name string) string) (*journal.Visit, error) {
	uri := strings.TrimSuffix(strings.TrimPrefix(field("WARC-Target-URI"), "<"), ">") // the brackets are Wget 1.19's
	if scheme, _, _ := strings.Cut(uri, ":"); uri != "" && !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https") {
		return nil, nil
	}
	u, err := parser.ParseURL(uri)
	if err != nil {
		return nil, fmt.Errorf("WARC-Target-URI: %w", err)
	}
	v := &journal.Visit{URL: u, Truncated: field("WARC-Truncated")}
	if v.Start, err = time.Parse(time.RFC3339, field("WARC-Date")); err != nil {
		return nil, fmt.Errorf("the WARC-Date %.40q is not a date and time", field("WARC-Date"))
	}
	v.Addr, _ = netip.ParseAddr(field("WARC-IP-Address")) // which is optional
	if u.Target() == "/robots.txt" {
		v.Purpose, v.For = journal.Robots, u.Origin()
	}
	return v, nil
}

func (c *converter) fromBlock(v *journal.Visit, kind string, r warcscan.Record) error {
	v.Bytes = int64(len(r.Block))
	if r.Cut {
		v.Truncated = wire.CutByLength
	}
	response, err := wire.Parse(r.Block)
	switch {
	case kind == "resource":
		response = &wire.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {r.Field("Content-Type")}}, Payload: r.Block}
	case kind == "revisit":
		c.fromRevisit(v, r, response)
		return nil
	case err != nil:
		return err
	}
	c.fromResponse(v, response)
	return nil
}

func (c *converter) fromResponse(v *journal.Visit, response *wire.Response) {
	body, err := c.decoder.Decode(response, maxBody)
	if err != nil {
		v.Detail = err.Error() // as in a crawl, the part that could be decoded is read
	}
	r := parser.Response{URL: v.URL, Status: response.Status, Header: response.Header, Body: body}
	if v.Purpose != journal.Robots {
		describe(v, r, c.extractor.Extract(r))
		return
	}
	r.Body = nil // many sites answer with a page, whose links are not robots.txt's
	describe(v, r, c.extractor.Extract(r))
	if v.Status/100 == 2 {
		for _, ref := range parser.ParseRobots(body, "*").Sitemaps {
			if u, ok := v.URL.Resolve(ref); ok && u != v.URL {
				v.Links = append(v.Links, parser.Link{URL: u, Kind: parser.Sitemap})
			}
		}
	}
}

func describe(v *journal.Visit, r parser.Response, page parser.Page) {
	v.Status, v.MediaType = r.Status, r.MediaType()
	v.Links = page.Links
	v.Title = page.Title
	v.Noindex = page.Noindex
	if page.TooManyLinks {
		v.Detail = cmp.Or(v.Detail, "the links past the first 50,000, or past the limit on size, were left out")
	}
}
