package pagetext

import (
	"bytes"
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"codeberg.org/readeck/go-readability/v2/render"
	"golang.org/x/net/html"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Extent is how much of a page's text is taken. It can be a command-line flag.
type Extent string

// The extents.
const (
	Main Extent = "main" // without menus, sidebars and footers
	All  Extent = "all"  // whatever is visible
)

func (e *Extent) String() string { return string(*e) }

// Type names the flag's kind of value in help.
func (*Extent) Type() string { return "extent" }

// Set accepts the name of an extent.
func (e *Extent) Set(name string) error {
	*e = Extent(strings.ToLower(name))
	if *e != Main && *e != All {
		return errors.New("use main or all")
	}
	return nil
}

// Text is what a page says.
type Text struct {
	Title    string `json:"title"`
	Text     string `json:"text"`     // valid UTF-8, with a blank line between paragraphs
	Language string `json:"language"` // ISO 639-1, or empty
}

// IsText reports whether [Extract] can read a media type.
func IsText(mediaType string) bool {
	return mediaType == "text/html" || mediaType == "application/xhtml+xml" || mediaType == "text/plain"
}

// These bound the pages in which the main content is sought. The search copies the tree
// several times, and reads each text once for every element around it.
const (
	maxElements = 100_000
	maxWeight   = 50_000_000 // about a second's work
)

// Extract returns the text of a response whose media type [IsText]. It is safe for concurrent use.
func Extract(r parser.Response, extent Extent) (t Text) {
	var declared string
	if r.MediaType() == "text/plain" {
		t.Text = string(r.UTF8())
	} else if root, err := parse(r); err != nil { // it nests more than 512 deep
		t = scan(r)
	} else {
		t.Title = titleOf(root)
		declared = declaredLanguage(root)
		t.Text = textOf(root, extent)
	}
	t.Title = clean(strings.Join(strings.Fields(t.Title), " "))
	t.Text = strings.TrimSpace(clean(t.Text))
	t.Language = detectLanguage(t.Text, cmp.Or(declared, r.Header.Get("Content-Language")))
	return t
}

func parse(r parser.Response) (*html.Node, error) {
	body := r.UTF8()
	if r.MediaType() != "text/html" {
		body = closeEmptyElements(body)
	}
	return html.ParseWithOptions(bytes.NewReader(body), html.ParseOptionEnableScripting(false))
}

// scan takes the text as the crawl does, without a tree.
func scan(r parser.Response) Text {
	r.Status = http.StatusOK // of others only the header would be read
	page := new(parser.Extractor).Extract(r)
	var lines []string
	for line := range strings.Lines(string(page.Text)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return Text{Title: page.Title, Text: strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")}
}

func textOf(root *html.Node, extent Extent) string {
	prune(root, isUnseen)
	if extent == Main {
		prune(root, isFurniture)
		root = mainContent(root)
	}
	endBlocks(root)
	return render.InnerText(root)
}

// mainContent returns a copy of the part of the tree that matters or, if none stands out, the tree.
// Readability shuns links, so of a table of contents it would keep only a heading or a notice.
func mainContent(root *html.Node) *html.Node {
	const leastArticle, leastShare = 250, 10 // bytes, or else a tenth of the text
	if weight(root, 0) > maxWeight {
		return root
	}
	finder := readability.NewParser()
	finder.MaxElemsToParse = maxElements
	finder.DisableJSONLD = true
	finder.Logger = slog.New(slog.DiscardHandler)
	article, err := finder.ParseDocument(root, nil)
	if err != nil || article.Node == nil {
		return root
	}
	if length := len(render.InnerText(article.Node)); length < leastArticle && length*leastShare < len(render.InnerText(root)) {
		return root
	}
	return article.Node
}

// clean drops control characters but tabs and line feeds, and mends what is not UTF-8.
func clean(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' && c != '\n' && c != '\t' || c == 0x7f {
			return -1
		}
		return c
	}, text)
}
