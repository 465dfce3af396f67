package parser

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	// shellText is the most text, in bytes other than spaces, that a shell's body shows: a
	// "Loading…", or a line of copyright.
	shellText = 100
	// shellTextInAll also has room for a title and a plea to turn on scripts.
	shellTextInAll = 600
)

// IsScriptShell reports whether an HTML page is all but empty until its scripts run.
// page is what was extracted from r. Any page with some text is judged on that alone,
// at next to no cost.
func IsScriptShell(r Response, page *Page) bool {
	if hasInk(page.Text, shellTextInAll) || r.MediaType() == "text/plain" {
		return false
	}
	if !bytes.Contains(r.Body, []byte("<script")) && !bytes.Contains(r.Body, []byte("<SCRIPT")) {
		return false
	}
	if slices.ContainsFunc(page.Links, func(link Link) bool { return link.Kind == Refresh }) {
		return false
	}
	var s shellSigns
	s.read(html.NewTokenizer(bytes.NewReader(r.Body)))
	isBlank := len(s.text) == 0 && !s.hasContent
	return s.hasScript && !hasInk(s.text, shellText) && (isBlank || s.hasMount || s.asksForScripts)
}

// hasInk reports whether text has more than so many bytes that are not spaces.
func hasInk(text []byte, most int) bool {
	for _, c := range text {
		if c > ' ' {
			most--
		}
		if most < 0 {
			return true
		}
	}
	return false
}

// shellSigns is what tells a shell from a page that is merely short.
type shellSigns struct {
	text           []byte // that is shown before any script runs
	hasScript      bool
	hasContent     bool // other than text
	hasMount       bool // an element for an application to fill
	asksForScripts bool
}

// read stops once the page has shown too much text for a shell.
func (s *shellSigns) read(tokens *html.Tokenizer) {
	var inside string // the element whose start tag came last, until the next end tag
	for kind := tokens.Next(); kind != html.ErrorToken && !hasInk(s.text, shellText); kind = tokens.Next() {
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := tokens.Token()
			inside = tag.Data
			s.readTag(tag)
		case html.EndTagToken:
			inside = ""
		case html.TextToken:
			s.readText(bytes.TrimSpace(tokens.Text()), inside)
		}
	}
}

func (s *shellSigns) readTag(tag html.Token) {
	switch tag.Data {
	case "script":
		s.hasScript = s.hasScript || !strings.Contains(valueOf(tag, "type"), "json")
	case "img", "frame", "iframe", "video", "audio", "object", "embed", "form":
		s.hasContent = true
	case "app", "app-root":
		s.hasMount = true
	}
	switch strings.Trim(strings.ToLower(valueOf(tag, "id")), "_") {
	case "app", "root", "next", "nuxt", "gatsby", "app-root", "react-root", "q-app", "svelte", "mount", "swagger-ui":
		s.hasMount = true
	}
}

func (s *shellSigns) readText(text []byte, inside string) {
	switch inside {
	case "script", "style", "title":
	case "noscript":
		s.asksForScripts = s.asksForScripts || bytes.Contains(bytes.ToLower(text), []byte("javascript"))
	default:
		s.text = append(s.text, text...)
	}
}

func valueOf(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
