package trap_test

import (
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/parser"
)

// FuzzWithoutSession checks that what is left of a URL can be requested, from the same server.
func FuzzWithoutSession(f *testing.F) {
	f.Add("https://a.example/b;jsessionid=1/2031/?PHPSESSID=2&c=d;sid=0123456789abcdef")
	f.Add("http://;jsessionid=f/")
	f.Add("http://a.example/b/..;jsessionid=f/c")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := parser.ParseURL(raw)
		if err != nil {
			return
		}
		left := trap.WithoutSession(u)
		if again, err := parser.ParseURL(string(left)); err != nil || again != left || left.Origin() != u.Origin() || trap.WithoutSession(left) != left {
			t.Errorf("%s became %s, which is %s (%v)", u, left, again, err)
		}
		if rule := trap.Check(left); len(trap.Patterns(left)) == 0 {
			t.Errorf("%s has no pattern (rule %q)", left, rule)
		}
	})
}
