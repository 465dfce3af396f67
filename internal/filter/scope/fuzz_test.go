package scope

import "testing"

// FuzzTarget checks that a spelling means what was typed: the journal keeps only the spelling.
func FuzzTarget(f *testing.F) {
	for _, typed := range []string{"*.Bücher.example", ".edu", "https://a.example:81/~me/*", "[::1]", "10.1.2.3/8", `?a=\d+$`} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		first, err := parseTarget(typed)
		if err != nil {
			return
		}
		again, err := parseTarget(first.String())
		if err != nil || again.String() != first.String() || again.host != first.host || again.prefix != first.prefix {
			t.Errorf("%q is %#v, spelt %q, which is %#v (%v)", typed, first, first, again, err)
		}
	})
}
