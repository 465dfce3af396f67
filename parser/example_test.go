package parser_test

import (
	"fmt"
	"net/http"

	"github.com/sidecrawl/sidecrawl/parser"
)

func ExampleExtractor_Extract() {
	var e parser.Extractor
	page := e.Extract(parser.Response{
		URL:    "https://uni.example/lab/",
		Status: http.StatusOK,
		Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}},
		Body:   []byte(`<title>The lab</title><img src="/logo.png"><a href="people#staff">Our people</a>`),
	})
	fmt.Println(page.Title)
	for _, link := range page.Links {
		fmt.Printf("%s %s %q\n", link.Kind, link.URL, link.Text)
	}
	// Output:
	// The lab
	// embed https://uni.example/logo.png ""
	// anchor https://uni.example/lab/people "Our people"
}

func ExampleExtractor_ExtractListing() {
	var e parser.Extractor
	page := e.ExtractListing(parser.Response{
		URL:    "https://uni.example/sitemap.xml",
		Status: http.StatusOK,
		Body:   []byte(`<urlset><url><loc>https://uni.example/news</loc><lastmod>2024-05-01</lastmod></url></urlset>`),
	})
	fmt.Println(page.Links[0].URL, page.Links[0].Modified)
	// Output: https://uni.example/news 2024-05-01 00:00:00 +0000 UTC
}

func ExampleParseRobots() {
	robots := parser.ParseRobots([]byte("User-agent: *\nCrawl-delay: 5\nDisallow: /*.pdf$\n"), "sidecrawl")
	fmt.Printf("%v %+v\n", robots.CrawlDelay, robots.Check("https://uni.example/papers/1.pdf"))
	// Output: 5s {Allowed:false Line:3 Rule:Disallow: /*.pdf$}
}

func ExampleURL_Resolve() {
	page, _ := parser.ParseURL("HTTPS://www.Bücher.example:443/a/b")
	link, _ := page.Resolve("../café")
	fmt.Println(link, parser.Site(link.Host()))
	// Output: https://www.xn--bcher-kva.example/caf%C3%A9 xn--bcher-kva.example
}

func ExampleEquivalence() {
	same, _ := parser.NewEquivalence("www", "query-order")
	fmt.Println(same.Key("https://www.uni.example/?b=2&a=1") == same.Key("https://uni.example/?a=1&b=2"))
	// Output: true
}

func ExampleURL() {
	u, _ := parser.ParseURL("https://lab.uni.example:8443/papers?year=2024#top")
	fmt.Println(u.Origin(), u.Authority(), u.Host())
	fmt.Println(u.Target(), u.Path(), u.Query())
	fmt.Println(u.IsWeb(), u.IsSecure())
	// Output:
	// https://lab.uni.example:8443 lab.uni.example:8443 lab.uni.example
	// /papers?year=2024 /papers year=2024
	// true true
}

func ExampleResponse_MediaType() {
	fmt.Println(parser.Response{Header: http.Header{"Content-Type": {"Text/CSS; charset=utf-8"}}}.MediaType())
	fmt.Println(parser.Response{Body: []byte("<!DOCTYPE html>")}.MediaType())
	// Output:
	// text/css
	// text/html
}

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
