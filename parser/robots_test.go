package parser

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func allows(robots, target string) bool {
	return ParseRobots([]byte(robots), "ourbot").Check(URL("http://a.example" + target)).Allowed
}

func TestRobots(t *testing.T) {
	const all = "User-agent: *\n"
	for name, c := range map[string]struct{ robots, open, closed string }{
		"mark":                 {byteOrderMark + all + "Disallow: /staff/", "/staff", "/staff/a"},
		"UTF-16":               {utf16(all + "Disallow: /a"), "/b", "/a"},
		"sloppy":               {"Disallow: /b\r<p>\rUSER-AGENT : * # all\rCrawl-delay: x\rdisallow /a#note", "/b", "/a"},
		"own group":            {all + "Disallow: /b\nUser-agent: OurBot/1.0\nDisallow: /a", "/b", "/a"},
		"similar names":        {"User-agent: our\nUser-agent: ourbot-news\nDisallow: /b\n" + all + "Disallow: /a", "/b", "/a"},
		"listed names":         {all + "Disallow: /b\nUser-agent: otherbot, OurBot/2,x\nDisallow: /a", "/b", "/a"},
		"listed, in part":      {"User-agent: x, ourbots, y (z, ourbot)\nDisallow: /b\nUser-agent: x, *\nDisallow: /a", "/b", "/a"},
		"misspelt agent":       {"User_agent: ourbot\nDisallow: /a\nUser-agnet: x\nDisallow: /b", "/b", "/a"},
		"groups merge":         {"User-agent: ourbot\nDisallow: /\nUser-agent: x\nAllow: /a\nUser-agent: ourbot\nAllow: /b", "/b", "/a"},
		"empty own group":      {all + "Disallow: /\nUser-agent: ourbot", "/a", ""},
		"allow ends a group":   {all + "Unknown: 1\nAllow: /\nUser-agent: OtherBot\nDisallow: /", "/a", ""},
		"delay does not":       {all + "Crawl-delay: 1\nUser-agent: x\nDisallow: /a", "/b", "/a"},
		"longest, then allow":  {all + "Disallow: /a\nAllow: /a\nDisallow: /ab", "/ac", "/abc"},
		"escapes":              {all + "Disallow: /é%7e a", "/%C3%A9~a", "/%c3%a9~%20a"},
		"escaped slash":        {all + "Disallow: /a%2fb", "/a/b", "/a%2Fb"},
		"literal star":         {all + "Disallow: /a%2A$b", "/ax$b", "/a*$b"},
		"itself":               {all + "Disallow: /", "/robots.txt", "/robots.txt2"},
		"cut at a line":        {all + "Disallow: /a\n#" + strings.Repeat(" ", MaxRobotsSize-40) + "\nDisallow: /b-and-more\n", "/b-and-more", "/a"},
		"a great many stars":   {all + "Disallow: /" + strings.Repeat("*", 400_000) + "a$", "/ab", "/" + strings.Repeat("a", 8000)},
		"a great many letters": {all + "Disallow: /" + strings.Repeat("*a", 200_000), "/" + strings.Repeat("a", 8000), ""},
	} {
		if !allows(c.robots, c.open) || c.closed != "" && allows(c.robots, c.closed) {
			t.Errorf("%s: want %.40s open and %.40s closed", name, c.open, c.closed)
		}
	}
}

func TestMisspeltDisallow(t *testing.T) {
	for field, forbids := range map[string]bool{
		"Dissalow": true, "Dissallow": true, "Disalow": true, "Disallaw": true, "Diasllow": true, "Desallow": true, "Dis-allow": true,
		"Noindex": false, "Disavow": false, "Alow": false, "Display": false,
	} {
		if allows("User-agent: *\n"+field+": /staff/", "/staff/x") == forbids {
			t.Errorf("%s: want forbidden to be %v", field, forbids)
		}
	}
}

// The library that matches wildcards searches for them anywhere in the path.
func TestWildcardsAreAnchored(t *testing.T) {
	for _, c := range []struct {
		rules, target string
		allowed       bool
	}{
		{"Disallow: /\nAllow: /$", "/", true},
		{"Disallow: /\nAllow: /$", "/private/", false},
		{"Disallow: /a*b", "/x/a/b", true},
		{"Disallow: /a*b", "/a/x/b", false},
		{"Disallow: /a$", "/a/a", true},
		{"Disallow: /a$", "/a/%01/a", true},
		{"Disallow: *.gif$", "/a/b.gif", false},
	} {
		if got := allows("User-agent: *\n"+c.rules, c.target); got != c.allowed {
			t.Errorf("%q on %s: allowed is %v", c.rules, c.target, got)
		}
	}
}

func TestWildcardsAgreeWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[/*][a/*.?+(]{0,5}\$?`).Draw(t, "pattern")
		matcher := regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\$`, "$").Replace(regexp.QuoteMeta(pattern)))
		for _, target := range rapid.SliceOfN(rapid.StringMatching(`/[a/.?+(]{0,6}`), 30, 30).Draw(t, "targets") {
			if allows("User-agent: *\nDisallow: "+pattern, target) == matcher.MatchString(target) {
				t.Fatalf("%s on %s", pattern, target)
			}
		}
	})
}

func TestCrawlDelay(t *testing.T) {
	for rest, want := range map[string]time.Duration{
		"Crawl-delay: 7":    7 * time.Second,
		"Crawl-delay: 0,5":  time.Second / 2,
		"Crawl-delay: 10s":  10 * time.Second,
		"Crawl-delay: 1e99": 365 * 24 * time.Hour,
		"Crawl-delay: -1":   0,
		"Crawl-delay: NaN":  0,
		"User-agent: x\nDisallow: /a\nCrawl-delay: 3":        3 * time.Second,
		"Crawl-delay: 2\nUser-agent: x\nCrawl-delay: 600":    2 * time.Second,
		"Crawl-delay: 9\nUser-agent: ourbot\nCrawl-delay: 1": time.Second,
	} {
		if got := ParseRobots([]byte("User-agent: *\n"+rest), "ourbot").CrawlDelay; got != want {
			t.Errorf("%q gave %v, want %v", rest, got, want)
		}
	}
}

func TestSitemapsBelongToNoGroup(t *testing.T) {
	r := ParseRobots([]byte("Sitemap: http://a.example/1\nUser-agent: x\nDisallow: /\nsitemap:/2"), "ourbot")
	if want := []string{"http://a.example/1", "/2"}; !slices.Equal(r.Sitemaps, want) {
		t.Errorf("got %q, want %q", r.Sitemaps, want)
	}
}

func FuzzRobots(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nAllow: /%e9\nCrawl-delay: 1,5", "/a/b")
	f.Fuzz(func(t *testing.T, body, ref string) {
		r := ParseRobots([]byte(body), "ourbot")
		u, ok := URL(pageURL).Resolve(ref)
		if !ok {
			return
		}
		if v := r.Check(u); r.CrawlDelay < 0 || !v.Allowed && (v.Line == 0 || !strings.HasPrefix(v.Rule, "Disallow: ")) {
			t.Errorf("delay %v, verdict %+v", r.CrawlDelay, v)
		}
		for _, rule := range r.rules {
			if rule.matches(rule.prefix+rule.longest+strings.ReplaceAll(rule.pattern, "*", "")) && rule.matcher == nil {
				t.Errorf("the library cannot read %q", rule.pattern)
			}
		}
	})
}
