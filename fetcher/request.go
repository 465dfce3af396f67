package fetcher

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

// format returns a request as it may be archived, and as it is written. They differ by
// the origin's secrets, and by the form and the credentials that an HTTP proxy needs.
func (c *Client) format(req Request) (request, written []byte) {
	request = c.head(req, nil)
	written = request
	if len(c.options.Secrets) > 0 {
		if secrets := c.options.Secrets[req.URL.Origin()]; secrets != nil {
			written = c.head(req, secrets)
		}
	}
	if c.forwards(req.URL) {
		fields := written[len("GET ") : len(written)-len("\r\n")]
		written = slices.Concat([]byte("GET "+req.URL.Origin()), fields, []byte(proxyAuthorization(c.options.Proxy)+"\r\n"))
	}
	return request, written
}

func (c *Client) head(req Request, secrets http.Header) []byte {
	var b bytes.Buffer
	b.Grow(256 + len(req.URL))
	for _, s := range []string{"GET ", req.URL.Target(), " HTTP/1.1\r\nHost: ", req.URL.Authority(), "\r\nUser-Agent: ", c.options.UserAgent, "\r\n"} {
		b.WriteString(s)
	}
	header := overlay(overlay(c.options.Header, req.Header), secrets)
	if header["Accept"] == nil {
		b.WriteString("Accept: text/html,application/xhtml+xml,*/*;q=0.8\r\n")
	}
	b.WriteString("Accept-Encoding: gzip\r\n")
	if len(header) > 0 {
		_ = header.Write(&b) // a Buffer does not fail; Write keeps line breaks out of values
	}
	b.WriteString("\r\n")
	return b.Bytes()
}

// overlay returns the fields of both, and changes neither. The upper one's stand, but cookies add up.
func overlay(lower, upper http.Header) http.Header {
	if len(upper) == 0 {
		return lower
	}
	if len(lower) == 0 {
		return upper
	}
	both := lower.Clone()
	for name, values := range upper {
		if name == "Cookie" {
			values = []string{strings.Join(slices.Concat(values, both[name]), "; ")}
		}
		both[name] = values
	}
	return both
}
