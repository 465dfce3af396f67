package parser

import (
	"net/http"
	"strings"
)

// readHeader notes the links and robots directives in r's header.
func (e *Extractor) readHeader(r Response) {
	switch r.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if location := r.Header.Get("Location"); location != "" {
			e.refer([]byte(escapeNonASCII(location)), Redirect, false)
		}
	}
	for _, value := range r.Header["X-Robots-Tag"] {
		e.readRobotsTag(value)
	}
	if r.Status/100 != 2 {
		return
	}
	for _, value := range r.Header["Link"] {
		e.readLinkHeader(value)
	}
	for _, value := range r.Header["Content-Location"] {
		e.refer([]byte(value), Meta, false)
	}
	for _, value := range r.Header["Refresh"] {
		e.readRefresh(value)
	}
}

// escapeNonASCII keeps the bytes of a Location whatever their charset, as
// browsers do. A host written in UTF-8 is decoded again when it is parsed.
func escapeNonASCII(s string) string {
	out := make([]byte, 0, len(s))
	for _, c := range []byte(s) {
		if c >= 0x80 {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// readRobotsTag reads a list of directives, in which "agent:" addresses those
// that follow to one crawler.
func (e *Extractor) readRobotsTag(value string) {
	ours := true
	for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
		if name, rest, found := strings.Cut(directive, ":"); found {
			name = strings.TrimSpace(name)
			if name == "unavailable_after" || strings.HasPrefix(name, "max-") || strings.Contains(name, " ") {
				continue // a directive with a value, or the rest of its date
			}
			ours = name == "robots" || strings.EqualFold(name, e.Agent)
			directive = rest
		}
		if ours {
			e.obey(directive)
		}
	}
}

// readLinkHeader reads `<url>; name=value, <url>…` (RFC 8288). URLs may hold
// commas and semicolons, so the brackets alone divide it.
func (e *Extractor) readLinkHeader(value string) {
	for _, part := range strings.Split(value, "<")[1:] {
		ref, params, closed := strings.Cut(part, ">")
		if !closed {
			continue
		}
		var rel, mediaType string
		for param := range strings.SplitSeq(params, ";") {
			name, value, _ := strings.Cut(param, "=")
			value = strings.Trim(value, "\"', \t")
			switch strings.ToLower(strings.TrimSpace(name)) {
			case "rel":
				rel = value
			case "type":
				mediaType = value
			}
		}
		e.refer([]byte(ref), relationKind(rel, mediaType), hasNofollow(rel))
	}
}

// readRefresh reads `5; url=next.html` by the HTML Standard's declarative
// refresh steps.
func (e *Extractor) readRefresh(value string) {
	value = strings.TrimSpace(value)
	rest := strings.TrimLeft(value, "0123456789.")
	if rest == value {
		return
	}
	rest = strings.TrimLeft(rest, ";, \t\r\n")
	if name, ref, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		rest = strings.TrimSpace(ref)
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	if rest != "" {
		e.refer([]byte(rest), Refresh, false)
	}
}
