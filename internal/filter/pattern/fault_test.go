package pattern

import (
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

const faultOrigin = "http://a.example"

func TestFault(t *testing.T) {
	for target, want := range map[string]string{
		"/":                                  "",
		"/docs/api/docs/api/docs":            "",
		"/tiles/1/1/1/1.png":                 "",
		"/s?tag=a&tag=b&tag=c&tag=d&tag=e":   "",
		"/login?next=%2Fs%3Fq%3D50%2525":     "",
		"/" + strings.Repeat("x", 2100):      "url-length",
		strings.Repeat("/1", 21):             "path-depth",
		strings.Repeat("/lab/docs", 4):       "repeated-segments",
		"/s?" + strings.Repeat("page=2&", 4): "growing-query",
		"/s?a=1&amp;amp;page=2":              "growing-query",
		"/s?a=1&amp%3Bamp%3Bpage=2":          "growing-query",
		"/login?next=%25252Fhome%252525":     "growing-query",
		"/s?r=/s?r=/s?r=/s?r=/s?r=":          "growing-query",
	} {
		if got := Fault(parser.URL(faultOrigin + target)); got != want {
			t.Errorf("%.50s: %q, want %q", target, got, want)
		}
	}
}
