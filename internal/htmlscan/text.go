package htmlscan

import "golang.org/x/net/html"

// AppendText appends a run of HTML text to out, decoding its entities. "&nbsp;" becomes an ordinary space.
func AppendText(out, run []byte) []byte {
	for {
		i := find(run, 0, '&')
		if i == len(run) {
			return append(out, run...)
		}
		var length int
		out, length = appendEntity(append(out, run[:i]...), run[i:])
		run = run[i+length:]
	}
}

// appendEntity decodes the entity that in starts with.
func appendEntity(out, in []byte) (_ []byte, length int) {
	entity := in[:entityLength(in)]
	text, ok := commonEntity(entity)
	if string(entity) == "&nbsp;" {
		text = " "
	} else if !ok {
		text = html.UnescapeString(string(entity))
	}
	return append(out, text...), len(entity)
}

// entityLength measures an ampersand, a name or number, and perhaps a semicolon.
func entityLength(in []byte) int {
	length := 1
	for length < len(in) && (isLetter(in[length]) || isDigit(in[length]) || in[length] == '#') {
		length++
	}
	if length < len(in) && in[length] == ';' {
		length++
	}
	return length
}

// commonEntity spares the library, which allocates, nine in ten of them.
func commonEntity(entity []byte) (text string, ok bool) {
	switch string(entity) {
	case "&amp;", "&#038;", "&#38;", "&":
		return "&", true
	case "&lt;":
		return "<", true
	case "&gt;":
		return ">", true
	case "&quot;", "&#34;":
		return `"`, true
	case "&#39;", "&#039;", "&#x27;":
		return "'", true
	case "&#8217;", "&rsquo;":
		return "’", true
	}
	return "", false
}
