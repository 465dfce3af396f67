package parser

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// TestRobotsSpecification runs the cases of google/robotstxt-spec-test that RFC 9309 requires.
func TestRobotsSpecification(t *testing.T) {
	var (
		field   = regexp.MustCompile(`(?m)^\s*(\w+): *("(?:[^"\\]|\\.)*"(?:\s*"(?:[^"\\]|\\.)*")*|\w+)|^ {6}\}`)
		literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
		ran     int
	)
	paths, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "robots"), "*.textproto"))
	for _, path := range paths {
		c := map[string]string{}
		for _, match := range field.FindAllStringSubmatch(string(readFile(t, path)), -1) {
			if name, value := match[1], match[2]; name != "" {
				c[name] = value
				if value[0] == '"' {
					c[name] = ""
				}
				for _, quoted := range literal.FindAllString(value, -1) {
					piece, err := strconv.Unquote(strings.ReplaceAll(quoted, `\'`, "'"))
					if err != nil {
						t.Fatalf("%s: %s: %v", path, quoted, err)
					}
					c[name] += piece
				}
				continue
			}
			if c["test_type"] != "GOOGLE_SPECIFIC" {
				ran++
				u, err := ParseURL(c["testurl"])
				// Three cases expect no match where §2.2.2 has one: Google's matcher leaves
				// encoding a URL to its caller, and does not decode "%62%61%7A" to "baz".
				if strings.Contains(c["testurl"], "ツ") || strings.Contains(c["robotstxt"], "%62%61%7A") {
					c["expected_outcome"] = "ALLOWED"
				}
				if got := ParseRobots([]byte(c["robotstxt"]), c["useragent"]).Check(u); err != nil || got.Allowed != (c["expected_outcome"] == "ALLOWED") {
					t.Errorf("%s: %s for %q under %q: %+v, %v: %s", filepath.Base(path), c["testurl"], c["useragent"], c["robotstxt"], got, err, c["additional_explanation"])
				}
			}
			delete(c, "test_type")
		}
	}
	if ran != 124 {
		t.Errorf("ran %d cases, want 124", ran)
	}
}

// pagesOf returns what is extracted from each response of a WARC file. One of the files
// was made by hand, so records are told by their first line and not by their length.
func pagesOf(t *testing.T, path string) map[string]Page {
	warc, _ := unpack(readFile(t, path), maxListingSize)
	pages, targetField := map[string]Page{}, regexp.MustCompile(`WARC-Target-URI: <?([^\s>]+)`)
	for record := range strings.SplitSeq(string(warc), "WARC/1.0\r\n") {
		head, block, _ := strings.Cut(record, "\r\n\r\n")
		if !strings.Contains(head, "WARC-Type: response") {
			continue
		}
		resp, err := wire.Parse([]byte(block))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := new(wire.Decoder).Decode(resp, 1<<24)
		target := targetField.FindStringSubmatch(head)[1]
		u, _ := ParseURL(target)
		pages[target] = new(Extractor).Extract(Response{URL: u, Status: resp.Status, Header: resp.Header, Body: body})
	}
	return pages
}

// TestFindsWhatCommonCrawlFinds compares with the output of Common Crawl's own extractor.
func TestFindsWhatCommonCrawlFinds(t *testing.T) {
	type written struct{ Path, URL, Href string }
	for _, warc := range []string{"cc-2019-commoncrawl-org.warc.gz", "cc-whirlwind.warc.gz", "link-extraction-test.warc"} {
		name, _, _ := strings.Cut(warc, ".")
		pages, compared := pagesOf(t, testkit.Shared(t, "warc/"+warc)), 0
		for line := range bytes.Lines(readFile(t, testkit.Shared(t, "derived/links/"+name+".links.jsonl"))) {
			var want struct {
				URL  string
				HTML struct {
					Links []written
					Head  struct {
						Base          string
						Link, Scripts []written
					}
				} `json:"HTML-Metadata"`
				Edges [][2]string `json:"host_edges_www_kept"`
			}
			if err := json.Unmarshal(line, &want); err != nil {
				t.Fatal(err)
			}
			self, _ := ParseURL(want.URL)
			urls, hosts := map[URL]bool{self: true}, map[string]bool{}
			for _, link := range pages[want.URL].Links {
				labels := strings.Split(link.URL.Host(), ".")
				slices.Reverse(labels)
				urls[link.URL], hosts[strings.Join(labels, ".")] = true, true
			}
			base, _ := self.Resolve(want.HTML.Head.Base)
			for _, link := range slices.Concat(want.HTML.Links, want.HTML.Head.Link, want.HTML.Head.Scripts) {
				if u, ok := base.Resolve(link.URL + link.Href); ok && !urls[u] {
					t.Errorf("%s: missed %s %s", want.URL, link.Path, u)
				}
				compared++
			}
			for _, edge := range want.Edges {
				if !hosts[edge[1]] {
					t.Errorf("%s: missed the edge to %s", want.URL, edge[1])
				}
			}
		}
		if compared == 0 {
			t.Errorf("%s: nothing was compared", name)
		}
	}
}
