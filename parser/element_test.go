package parser_test

import (
	"fmt"

	"github.com/sidecrawl/sidecrawl/parser"
)

func ExampleExtractor_ExtractElements() {
	var extractor parser.Extractor
	page := extractor.ExtractElements(parser.Response{URL: "https://example.org/news/", Status: 200}, []parser.Element{
		{Tag: "a", Attribute: "href", Value: "today", Text: "Today", Rel: "nofollow"},
		{Tag: "img", Attribute: "src", Value: "/logo.png"},
	})
	for _, link := range page.Links {
		fmt.Println(link.Kind, link.URL, link.Nofollow)
	}
	// Output:
	// anchor https://example.org/news/today true
	// embed https://example.org/logo.png false
}
