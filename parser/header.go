package parser

import (
	"cmp"
	"net/http"
	"strconv"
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
	e.page.OptOuts = headerOptOuts(r.Header)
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

// readLinkHeader reads `<url>; name=value, <url>…` (RFC 8288). URLs may hold commas and
// semicolons, and quoted values anything.
func (e *Extractor) readLinkHeader(value string) {
	for {
		_, rest, _ := strings.Cut(value, "<")
		ref, rest, isClosed := strings.Cut(rest, ">")
		if !isClosed {
			return
		}
		var params map[string]string
		params, value = cutLinkParameters(rest)
		e.referRelated([]byte(ref), params["rel"], params["type"])
		e.readSrcset([]byte(params["imagesrcset"]))
	}
}

// cutLinkParameters reads as far as the next link. Of two parameters of one name, the first counts.
func cutLinkParameters(s string) (params map[string]string, rest string) {
	params = map[string]string{}
	var param []byte
	endParam := func() {
		name, value, _ := strings.Cut(string(param), "=")
		name = strings.ToLower(strings.TrimSpace(name))
		params[name] = cmp.Or(params[name], strings.Trim(value, "', \t"))
		param = param[:0]
	}
	i := 0
	for isQuoted := false; i < len(s) && (isQuoted || s[i] != '<'); i++ {
		switch c := s[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case c == '\\' && isQuoted && i+1 < len(s):
			i++
			param = append(param, s[i])
		case c == ';' && !isQuoted:
			endParam()
		default:
			param = append(param, c)
		}
	}
	endParam()
	return params, s[i:]
}

// longestInstant is the longest wait, in seconds, of a refresh that stands for a redirect.
const longestInstant = 5

// readRefresh reads `5; url=next.html` by the HTML Standard's declarative
// refresh steps.
func (e *Extractor) readRefresh(value string) {
	value = strings.TrimSpace(value)
	rest := strings.TrimLeft(value, "0123456789.")
	if rest == value {
		return
	}
	seconds, _ := strconv.ParseFloat(value[:len(value)-len(rest)], 64) // 0 if malformed, +Inf if huge
	rest = strings.TrimLeft(rest, ";, \t\r\n")
	if name, ref, found := strings.Cut(rest, "="); found && strings.EqualFold(strings.TrimSpace(name), "url") {
		rest = strings.TrimSpace(ref)
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	if rest == "" {
		return
	}
	if i := e.refer([]byte(rest), Refresh, false); i >= 0 && seconds <= longestInstant {
		e.refs[i].isInstant = true
	}
}
