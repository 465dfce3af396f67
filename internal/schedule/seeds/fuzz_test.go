package seeds

import "testing"

// FuzzParse checks that a printed seed list can be read again.
func FuzzParse(f *testing.F) {
	for _, typed := range []string{"Bücher.example:81/é?é#x", "HTTP://[::1]", "//192.0.2.1"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		seed, err := Parse(typed)
		if err != nil {
			return
		}
		if again, err := Parse(string(seed.URL)); err != nil || again.URL != seed.URL {
			t.Errorf("%q is %s, which is %s (%v)", typed, seed.URL, again.URL, err)
		}
	})
}
