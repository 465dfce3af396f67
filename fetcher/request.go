package fetcher

import (
	"bytes"
)

// format returns a request as the origin receives it, and as it is written. They
// differ only through an HTTP proxy, whose credentials must stay out of archives.
func (c *Client) format(req Request) (request, written []byte) {
	var b bytes.Buffer
	b.Grow(256 + len(req.URL))
	for _, s := range []string{
		"GET ", req.URL.Target(), " HTTP/1.1\r\nHost: ", req.URL.Authority(),
		"\r\nUser-Agent: ", c.options.UserAgent,
		"\r\nAccept: text/html,application/xhtml+xml,*/*;q=0.8\r\nAccept-Encoding: gzip\r\n",
	} {
		b.WriteString(s)
	}
	if len(req.Header) > 0 {
		_ = req.Header.Write(&b) // a Buffer does not fail; Write keeps line breaks out of values
	}
	b.WriteString("\r\n")
	request = b.Bytes()
	if !c.forwards(req.URL) {
		return request, request
	}
	written = append([]byte("GET "+req.URL.Origin()), request[len("GET "):len(request)-len("\r\n")]...)
	return request, append(written, proxyAuthorization(c.options.Proxy)+"\r\n"...)
}
