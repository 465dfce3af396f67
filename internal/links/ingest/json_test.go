package ingest

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzCursorAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`"a\/b"`, `"\\/\"\u00e9\ud83d\ude00"`, `""`, ` { "a" : [1, -2.5e3, null, true, {}, []], "b\"": "}" } `} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		c := cursor{in: in}
		got := c.text()
		if !json.Valid([]byte(in)) || !utf8.ValidString(in) || strings.Count(in, "[")+strings.Count(in, "{") > maxDepth {
			return
		}
		var want string
		if isString := json.Unmarshal([]byte(in), &want) == nil; c.broken || c.peek() != 0 || isString && got != want {
			t.Errorf("got %q, want %q; %+v", got, want, c)
		}
	})
}

func TestCursorRefusesMalformedJSON(t *testing.T) {
	const whole = `{"a":[1,{"b":"c\"\/"}],"d":null}`
	cases := []string{`{a:1}`, `{1:1}`, `{"a" 1}`, `[1,]`, `[1}`, `"\x"`, strings.Repeat("[", 1e6)}
	for i := range len(whole) {
		cases = append(cases, whole[:i])
	}
	for _, in := range cases {
		c := cursor{in: in}
		c.skip()
		if !c.broken {
			t.Errorf("%.40q was accepted", in)
		}
	}
}
