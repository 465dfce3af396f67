package warctest

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// Record returns a record of a kind about uri. Each extra field is a "Name: value"
// line, and one named WARC-Date replaces the usual date.
func Record(kind, uri, block string, extra ...string) string {
	fields := strings.Join(append(extra, ""), "\r\n")
	if !strings.Contains(fields, "WARC-Date:") {
		fields += "WARC-Date: 2026-03-01T12:00:00Z\r\n"
	}
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: %s\r\n%sContent-Length: %d\r\n\r\n%s\r\n\r\n", kind, uri, fields, len(block), block)
}

// Page returns the response record of an HTML page.
func Page(uri, html string, extra ...string) string {
	return Record("response", uri, "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"+html, extra...)
}

// WAT returns the record that describes a response. Headers and html are JSON objects.
func WAT(uri string, status int, headers, html string) string {
	return Record("metadata", uri, fmt.Sprintf(`{"Container":{"Filename":"a.warc.gz","Compressed":true,"Offset":"1024"},"Envelope":{"Format":"WARC/1.0",`+
		`"Payload-Metadata":{"Actual-Content-Type":"application/http; msgtype=response","HTTP-Response-Metadata":{`+
		`"Response-Message":{"Status":"%d","Version":"HTTP/1.1","Reason":"OK"},"Headers":%s,"HTML-Metadata":%s}},`+
		`"WARC-Header-Metadata":{"WARC-Type":"response","WARC-Date":"2026-03-01T12:00:00Z","WARC-IP-Address":"192.0.2.1","WARC-Target-URI":%q}}}`,
		status, headers, html, uri), "Content-Type: application/json", "WARC-Date: 2026-04-01T00:00:00Z")
}

// Gzip compresses each part as a member of its own.
func Gzip(parts ...string) []byte {
	var out bytes.Buffer
	member := gzip.NewWriter(nil)
	for _, part := range parts {
		member.Reset(&out)
		_, _ = member.Write([]byte(part)) // to memory: it cannot fail
		_ = member.Close()
	}
	return out.Bytes()
}
