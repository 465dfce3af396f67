package visit

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/cookie"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// maxExpansion bounds a decompressed body, as a multiple of the limit on bodies.
	maxExpansion = 4
	// maxSitemap is the Sitemaps protocol's limit, packed or unpacked.
	maxSitemap = 50 << 20
	// maxRemembered bounds each header value that is kept in the journal.
	maxRemembered = 4096
)

func bodyLimit(purpose journal.Purpose, c *config.Config) int {
	switch purpose {
	case journal.Robots:
		return 2 * parser.MaxRobotsSize
	case journal.Sitemap:
		return max(int(c.Network.MaxBody), maxSitemap)
	}
	return int(c.Network.MaxBody)
}

func decodedLimit(purpose journal.Purpose, c *config.Config) int {
	if purpose == journal.Sitemap {
		return maxSitemap + 1 // by which the parser sees that it was cut
	}
	return maxExpansion * bodyLimit(purpose, c)
}

// read fills in a visit from its response, and returns what is to be archived.
func (p *processor) read(job *ledger.Job, x *fetcher.Exchange) archive.Capture {
	v := &job.Visit
	capture := archive.Capture{Request: x.Request, Response: x.Response, HeaderLen: x.HeaderLen}
	v.Status = x.Status
	v.Bytes = int64(len(x.Response))
	v.Truncated = x.Truncated
	v.Digest = capture.DigestPayload(x.Payload)
	v.ETag = remembered(x.Header.Get("Etag"))
	v.LastModified = remembered(x.Header.Get("Last-Modified"))
	v.RetryAfter = retryAfter(x, v.End())
	v.SetCookies = cookie.Lines(x.Header)

	body, err := p.decode(x, decodedLimit(v.Purpose, p.config))
	if err != nil {
		v.Detail = err.Error()
	}
	v.IsWhole = isWhole(job, body)
	response := parser.Response{URL: v.URL, Status: x.Status, Header: x.Header, Body: body}
	v.MediaType = remembered(response.MediaType())
	if v.Purpose == journal.Robots {
		p.readRobots(v, response, err)
	} else {
		p.readPage(job, response)
	}

	capture.Compressed = x.Header.Get("Content-Encoding") != "" || isCompressed(v.MediaType)
	return capture
}

func (p *processor) readPage(job *ledger.Job, response parser.Response) {
	var page parser.Page
	v := &job.Visit
	format := response.Format()
	if p.isListing(v, format) {
		page = p.extractor.ExtractListing(response)
		v.Modified = modifiedTimes(page.Links)
	} else {
		page = p.extractor.Extract(response)
		p.readText(job, &page, response, format)
	}
	v.Links = page.Links
	v.Title = page.Title
	v.Noindex = page.Noindex
	v.Canonical = page.Canonical
	v.OptOuts = page.OptOuts
	if page.TooManyLinks {
		v.Detail = cmp.Or(v.Detail, "the links past the first 50,000, or past the limit on size, were left out")
	}
}

// isListing also takes in a sitemap or feed that was given as a seed or reached by an anchor.
// Plain lines of URLs are a sitemap only as a seed: elsewhere they are as often a log or a blocklist.
func (p *processor) isListing(v *journal.Visit, format parser.Format) bool {
	switch discovery := &p.config.Discovery; {
	case v.Purpose != journal.Page:
		return v.Purpose == journal.Sitemap || v.Purpose == journal.Feed
	case format == parser.FeedFormat:
		return discovery.Feeds
	case format == parser.SitemapFormat, format == parser.URLListFormat && v.Hop == 0:
		return discovery.Sitemaps
	}
	return false
}

func modifiedTimes(links []parser.Link) (seconds []int64) {
	for i, link := range links {
		if !link.Modified.IsZero() {
			seconds = append(append(seconds, make([]int64, i-len(seconds))...), link.Modified.Unix())
		}
	}
	return seconds
}

// readText fingerprints a page's text, and scores it against the topic.
func (p *processor) readText(job *ledger.Job, page *parser.Page, response parser.Response, format parser.Format) {
	v := &job.Visit
	if v.MediaType == "text/plain" {
		page.Text = response.Body
	} else if format != parser.HTMLFormat && v.MediaType != "text/html" {
		return
	}
	if v.Status != http.StatusOK || v.Purpose != journal.Page {
		return
	}
	p.text.ReadPage(page)
	v.Text = p.text.Hash | 1
	v.IsShell = parser.IsScriptShell(response, page)
	if failure.IsAnswer(v) { // a part will be tried again, and must not meet itself
		p.judgeText(job, page)
	}
	if job.WantsTerms {
		v.Terms = focus.TermsOf(page)
	}
	if job.Topic != nil {
		relevance, profile := job.Topic.Score(page, v.Terms)
		v.Relevance, v.Profile = &relevance, profile
		v.LinkFeatures = job.Topic.LinkFeatures(page)
	}
	if v.IsExample {
		v.Relevance = new(uint8(100))
	}
}

// judgeText holds a page against what its site has shown. Its text is judged only once.
func (p *processor) judgeText(job *ledger.Job, page *parser.Page) {
	v := &job.Visit
	if job.IsFirst {
		v.Sketch, v.IsBarren = p.text.Judge(p.phrases, v.URL, page.Links...)
		switch {
		case p.text.IsCopy(p.phrases, v.URL, page.Links):
			v.IsBarren = true
			v.Trace.Likeness = journal.Same
		case v.IsBarren:
			var hasOwnLine bool
			v.Trace, hasOwnLine = p.text.Trace(p.phrases, v.URL, page)
			v.IsBarren = !hasOwnLine
		}
	}
	v.Routine = p.phrases.RoutineLinks(v.URL, page.Links, v.IsBarren)
}

func (p *processor) readRobots(v *journal.Visit, response parser.Response, decodeErr error) {
	body := response.Body
	response.Body = nil // many sites answer with a page, whose links are not robots.txt's
	v.Links = p.extractor.Extract(response).Links
	if v.Status/100 != 2 {
		return
	}
	if decodeErr != nil && !errors.Is(decodeErr, wire.ErrDecodedLimit) && v.Truncated == "" {
		v.Cause = string(fetcher.Protocol) // rules that cannot be read are not an empty file
		return
	}
	v.Robots = bytes.Clone(body[:min(len(body), parser.MaxRobotsSize+1)])
	for _, ref := range parser.ParseRobots(v.Robots, p.config.Identity.Agent).Sitemaps {
		if u, ok := v.URL.Resolve(ref); ok && u != v.URL {
			v.Links = append(v.Links, parser.Link{URL: u, Kind: parser.Sitemap})
		}
	}
}

func remembered(value string) string {
	if len(value) > maxRemembered {
		return ""
	}
	return value
}

func isCompressed(mediaType string) bool {
	switch kind, format, _ := strings.Cut(mediaType, "/"); format {
	case "jpeg", "png", "gif", "webp", "avif", "woff", "woff2", "zip", "gzip", "x-gzip":
		return true
	default:
		return kind == "video" || kind == "audio"
	}
}
