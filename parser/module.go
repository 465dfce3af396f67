package parser

import (
	"bytes"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

var lineEnds = htmlscan.NewSet("\n\r")

// readModule notes the static imports of a script: the string after "import", or after the
// "from" that ends an import or export clause. What is computed at run time is not guessed.
func (e *Extractor) readModule(script []byte) {
	if !bytes.Contains(script, []byte("import")) && !bytes.Contains(script, []byte("export")) {
		return
	}
	var inClause, wantsSpecifier bool
	for lexer := (scriptLexer{in: script}); ; {
		isProperty := string(lexer.last) == "."
		token := lexer.next()
		if token == nil {
			return
		}
		isString := token[0] == '"' || token[0] == '\''
		switch word := string(token); {
		case isString && wantsSpecifier:
			e.referModule(token)
			inClause = false
		case word == "import" || word == "export":
			inClause = !isProperty
		case !isString && !isWordByte(token[0]) && strings.Trim(word, "{},*") != "":
			inClause = false
		}
		wantsSpecifier = inClause && (string(token) == "import" || string(token) == "from")
	}
}

// referModule notes a quoted specifier, unless it is a package's name, which is no URL.
func (e *Extractor) referModule(quoted []byte) {
	specifier, isClosed := strings.CutSuffix(string(quoted[1:]), string(quoted[:1]))
	specifier = strings.ReplaceAll(specifier, `\/`, "/")
	isPath := strings.HasPrefix(specifier, "/") || strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
	if isClosed && (isPath || hasWebScheme(specifier)) {
		e.refer([]byte(specifier), Variant, false)
	}
}

// scriptLexer splits JavaScript finely enough to tell code from comments and literals.
type scriptLexer struct {
	in   []byte
	pos  int
	last []byte // the token before pos

	depth     int   // of braces
	templates []int // the depth at which each open "${" resumes its template
}

// maxTemplates bounds the nesting of template literals that is remembered.
const maxTemplates = 64

// next returns a word, a literal, a piece of a template or one other byte; nil at the end.
func (l *scriptLexer) next() []byte {
	l.skipComments()
	if l.pos >= len(l.in) {
		return nil
	}
	start := l.pos
	l.pos++
	resumesTemplate := len(l.templates) > 0 && l.templates[len(l.templates)-1] == l.depth
	switch c := l.in[start]; {
	case isWordByte(c):
		for l.pos < len(l.in) && isWordByte(l.in[l.pos]) {
			l.pos++
		}
	case c == '"' || c == '\'', c == '/' && l.expectsOperand():
		l.skipLiteral(c)
	case c == '`':
		l.skipTemplate()
	case c == '}' && resumesTemplate:
		l.templates = l.templates[:len(l.templates)-1]
		l.skipTemplate()
	case c == '{':
		l.depth++
	case c == '}':
		l.depth--
	}
	l.pos = min(l.pos, len(l.in))
	l.last = l.in[start:l.pos]
	return l.last
}

func (l *scriptLexer) skipComments() {
	for {
		l.pos = skipSpace(l.in, l.pos)
		rest := l.in[l.pos:]
		switch {
		case bytes.HasPrefix(rest, []byte("//")):
			l.pos += lineEnds.Index(l.in[l.pos:])
		case bytes.HasPrefix(rest, []byte("/*")):
			_, after, _ := bytes.Cut(rest[2:], []byte("*/"))
			l.pos = len(l.in) - len(after)
		default:
			return
		}
	}
}

// expectsOperand reports whether a slash here starts a regular expression and is no division.
// Only a parser can be sure. A wrong guess ends with its line, as both kinds of literal do.
func (l *scriptLexer) expectsOperand() bool {
	switch string(l.last) {
	case "", "return", "typeof", "case", "default", "do", "else", "in", "of", "void", "delete", "throw", "new", "yield", "await":
		return true
	}
	end := l.last[len(l.last)-1]
	return !isWordByte(end) && strings.IndexByte(")]\"'`", end) < 0
}

// skipLiteral passes over the rest of a string or a regular expression.
func (l *scriptLexer) skipLiteral(delimiter byte) {
	for inClass := false; l.pos < len(l.in); {
		c := l.in[l.pos]
		l.pos++
		switch {
		case c == '\\':
			l.pos++
		case c == '\n', c == delimiter && !inClass:
			return
		case delimiter == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		}
	}
}

// skipTemplate passes over a template's text, to its end or its next "${".
func (l *scriptLexer) skipTemplate() {
	for l.pos < len(l.in) {
		c := l.in[l.pos]
		l.pos++
		switch {
		case c == '\\':
			l.pos++
		case c == '`':
			return
		case c == '$' && bytes.HasPrefix(l.in[l.pos:], []byte("{")) && len(l.templates) < maxTemplates:
			l.pos++
			l.templates = append(l.templates, l.depth)
			return
		}
	}
}

func isWordByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '$' || c >= 0x80 }
