package trap_test

import (
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/parser"
)

func FuzzPatterns(f *testing.F) {
	f.Add("https://a.example/b;jsessionid=1/2031/?PHPSESSID=2&c=d;sid=0123456789abcdef")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := parser.ParseURL(raw)
		if err != nil {
			return
		}
		rule := trap.Check(u)
		if len(trap.Patterns(u)) == 0 {
			t.Errorf("%s has no pattern (rule %q)", u, rule)
		}
	})
}
