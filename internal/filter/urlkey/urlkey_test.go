package urlkey

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

const origin = "https://a.example"

func TestStrip(t *testing.T) {
	const token = "0123456789abcdef"
	// An empty result is the target unchanged.
	for target, want := range map[string]struct{ first, latest string }{
		"/a;jsessionid=x":                   {"/a", "/a"},
		"/a;JSESSIONID=x?b=1":               {"/a?b=1", "/a?b=1"},
		"/a?PHPSESSID=x":                    {"/a", "/a"},
		"/a?sid=" + token + "&b=1":          {"/a?b=1", "/a?b=1"},
		"/a?b=1&sid=" + token + "&c=2":      {"/a?b=1&c=2", "/a?b=1&c=2"},
		"/a?CFID=1&CFTOKEN=2":               {"/a", "/a"},
		"/a?ASPSESSIONIDQQGG=x&b":           {"/a?b", "/a?b"},
		"/story?sid=2031":                   {},
		"/a?inside=" + token:                {},
		"/a=b/phpsessid=x?q=jsessionid=y&=": {},

		"/a?session=budget-committee-hearing":             {first: "/a"},
		"/a?sid=transport_working_group":                  {first: "/a"},
		"/a?session=2031-04-15-plenary":                   {first: "/a"},
		"/a?session=OpeningKeynote2031":                   {first: "/a"},
		"/a?session=Q3+review+of+the+EU+budget":           {first: "/a"},
		"/a?session=%CE%BF%CE%BB%CE%BF%CE%BC%CE%AD%CE%BB": {first: "/a"},

		"/a?utm_campaign=spring":                 {latest: "/a"},
		"/a?b=1&UTM_Source=c/d;e&gclid=f&g":      {latest: "/a?b=1&g"},
		"/a?fbclid=b&PHPSESSID=c":                {"/a?fbclid=b", "/a"},
		"/utm_source=a?utm_zone=33&b=utm_term=c": {},
	} {
		for rules, left := range map[Rules]string{SessionsByLength: want.first, Latest: want.latest} {
			if got := rules.Strip(parser.URL(origin + target)); got != parser.URL(origin+cmp.Or(left, target)) {
				t.Errorf("%s under edition %d: %s", target, rules, got)
			}
		}
	}
}

func TestRandomTokensAreNoPhrases(t *testing.T) {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		alphabet     string
		length, most int // of a thousand that may pass for phrases
	}{
		{digits, 16, 0}, {digits + "abcdef-", 36, 0}, {digits + lower[:22], 26, 2}, {lower + digits[:6], 24, 30},
		{digits + lower + upper, 16, 30}, {digits + lower + upper + "-_", 32, 5}, {lower, 32, 100},
	} {
		phrases := 0
		for range 1000 {
			token := make([]byte, c.length)
			for i := range token {
				token[i] = c.alphabet[random.IntN(len(c.alphabet))]
			}
			if isPhrase(string(token)) {
				phrases++
			}
		}
		if phrases > c.most {
			t.Errorf("%d of a thousand tokens of %d from %s pass for phrases", phrases, c.length, c.alphabet)
		}
	}
}

// FuzzStrip checks that what is left of a URL can be requested, from the same server.
func FuzzStrip(f *testing.F) {
	f.Add("https://a.example/b;jsessionid=1/2031/?PHPSESSID=2&c=d;sid=0123456789abcdef&gclid=e")
	f.Add("http://;jsessionid=f/")
	f.Add("http://a.example/b/..;jsessionid=f/c?session=%C3%A9-aB3-plenary-hearing")
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := parser.ParseURL(raw)
		if err != nil {
			return
		}
		left := Latest.Strip(u)
		if again, err := parser.ParseURL(string(left)); err != nil || again != left || left.Origin() != u.Origin() {
			t.Errorf("%s became %s, which is %s (%v)", u, left, again, err)
		}
	})
}
