package textfile

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sidecrawl/sidecrawl/parser"
)

const maxPage = 64 << 20

// ReadPage returns the words of an example page. A file named as HTML is read as a
// crawl would read it, in the encoding that it declares. Any other is text.
func ReadPage(path string) ([]byte, error) {
	read := readPlain
	if slices.Contains([]string{".html", ".htm", ".xhtml"}, strings.ToLower(filepath.Ext(path))) {
		read = readHTML
	}
	text, err := read(path)
	if err == nil && len(bytes.TrimSpace(text)) == 0 {
		err = fmt.Errorf("%s holds no text", path)
	}
	return text, err
}

func readHTML(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, maxPage+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxPage {
		return nil, fmt.Errorf("%s is larger than 64 MiB, the limit for an example page", path)
	}
	return visibleText(body, "text/html"), nil
}

// readPlain drops tags too, for a page that was saved as index.php or without a suffix.
func readPlain(path string) ([]byte, error) {
	text, err := Read(path)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8 or, if it is a web page, name it .html", path)
	}
	return visibleText([]byte(text), "text/html; charset=utf-8"), nil
}

// visibleText puts the title first, if there is any text to follow it.
func visibleText(body []byte, contentType string) []byte {
	page := parser.Response{URL: "http://localhost/", Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, Body: body}
	extracted := new(parser.Extractor).Extract(page)
	if len(bytes.TrimSpace(extracted.Text)) == 0 {
		return nil
	}
	return append([]byte(extracted.Title+"\n"), extracted.Text...)
}
