package dashboard

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/pagetext"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/parser"
)

// mostShown bounds, in bytes, the text and the source of a stored page.
const mostShown = 512 << 10

// Stored is a page's latest capture, all of it as text.
type Stored struct {
	URL       parser.URL `json:"url"`
	Date      time.Time  `json:"date"`
	Status    int        `json:"status"`
	Truncated string     `json:"truncated,omitempty"`
	Headers   string     `json:"headers"`
	Text      string     `json:"text"`
	Source    string     `json:"source"` // empty if the body is not text
	Bytes     int64      `json:"bytes"`  // of the body, decoded
	IsClipped bool       `json:"clipped,omitempty"`
}

func (s *Server) stored(r *http.Request) (Stored, error) {
	seed, err := seeds.Parse(r.FormValue("url"))
	if err != nil {
		return Stored{}, api.BadRequest("%v", err)
	}
	page, err := archive.Load(s.dir, seed.URL, time.Time{})
	if errors.Is(err, archive.ErrNotStored) {
		return Stored{}, &api.Error{Code: http.StatusNotFound, Message: err.Error()}
	} else if err != nil {
		return Stored{}, err
	}
	body, err := page.Body()
	if len(body) == 0 && err != nil {
		return Stored{}, err
	}

	stored := Stored{URL: page.URL, Date: page.Date, Status: page.Status, Truncated: page.Truncated, Bytes: int64(len(body))}
	clip := func(text string) string {
		stored.IsClipped = stored.IsClipped || len(text) > mostShown
		return strings.ToValidUTF8(text[:min(len(text), mostShown)], "\uFFFD")
	}
	stored.Headers = clip(string(page.RawHeader))
	response := parser.Response{URL: page.URL, Status: page.Status, Header: page.Header, Body: body}
	if pagetext.IsText(response.MediaType()) {
		stored.Text = clip(pagetext.Extract(response, pagetext.Main).Text)
	}
	if strings.HasPrefix(http.DetectContentType(body), "text/") {
		encoding, _, _ := charset.DetermineEncoding(body, page.Header.Get("Content-Type"))
		source, _ := encoding.NewDecoder().Bytes(body) // which replaces what it cannot decode
		stored.Source = clip(string(source))
	}
	return stored, nil
}
