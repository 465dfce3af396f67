package urlindex

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// capture is what matters of a line of an index.
type capture struct{ url, mime, status string }

// counts reports whether the capture is of the page itself, and not of a redirect or an error.
func (c capture) counts() bool {
	if c.mime == "warc/revisit" { // of a page, unless it says otherwise
		return c.status == "200" || c.status == "304" || c.status == "-" || c.status == ""
	}
	isMinimal := c.mime == "" && c.status == "" // an index that keeps neither lists nothing but pages
	return c.status == "200" || isMinimal
}

// usualColumns is how a CDX line starts unless a header says otherwise, in the format's own
// letters: key, time, URL, media type, status.
const usualColumns = "Nbams"

// parseCapture reads a line of CDXJ, of JSON alone, or of CDX with those columns.
func parseCapture(line []byte, columns string) (c capture, err error) {
	object := line
	if parts := bytes.SplitN(line, []byte(" "), 3); len(parts) == 3 && !bytes.HasPrefix(line, []byte("{")) {
		object = parts[2]
	}
	if bytes.HasPrefix(object, []byte("{")) {
		var fields struct {
			URL, Mime string
			Status    json.RawMessage // a string or a number
		}
		if err := json.Unmarshal(object, &fields); err != nil || fields.URL == "" {
			return c, fmt.Errorf("%.80q is not a line of CDXJ: its JSON is broken, or has no url", line)
		}
		return capture{fields.URL, fields.Mime, strings.Trim(string(fields.Status), `"`)}, nil
	}

	fields := strings.Fields(string(line))
	column := func(letter byte) string {
		if i := strings.IndexByte(columns, letter); i >= 0 && i < len(fields) {
			return fields[i]
		}
		return ""
	}
	if len(fields) < len(columns) || strings.Trim(column('b'), "0123456789") != "" {
		return c, fmt.Errorf("%.80q is not a line of CDX or CDXJ", line)
	}
	return capture{column('a'), column('m'), column('s')}, nil
}
