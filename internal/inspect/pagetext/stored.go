package pagetext

import (
	"fmt"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/parser"
)

// OfStored returns the text of a page that [archive.Load] gave, or of as much of it as can be decoded.
func OfStored(page *archive.Page, extent Extent) (Text, error) {
	body, err := page.Body()
	if len(body) == 0 && err != nil {
		return Text{}, err
	}
	r := parser.Response{URL: page.URL, Status: page.Status, Header: page.Header, Body: body}
	if !IsText(r.MediaType()) {
		return Text{}, fmt.Errorf("%s is %s, not a page of text", page.URL, r.MediaType())
	}
	return Extract(r, extent), nil
}
