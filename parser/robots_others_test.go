package parser_test

import (
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestOtherAgentsNamedGroupsAreObeyed(t *testing.T) {
	for _, test := range []struct{ file, rule string }{
		{"User-agent: ccbot/2.0\nDisallow: /\nCrawl-delay: 9", "Disallow: / (for CCBot)"},
		{"User-agent: us\nAllow: /a/b\nUser-agent: GPTBot\nDisallow: /a", "Disallow: /a (for GPTBot)"},
		{"User-agent: CCBot\nDisallow: /\nAllow: /a", ""},
		{"User-agent: CCBot\nAllow: /\nUser-agent: *\nDisallow: /a", "Disallow: /a"},
		{"User-agent: us\nDisallow:\nUser-agent: *\nDisallow: /", ""},
		{"User-agent: us\nUser-agent: CCBot\nDisallow: /", "Disallow: /"},
	} {
		robots := parser.ParseRobotsObeying([]byte(test.file), "us", []string{"CCBot", "GPTBot"})
		got := robots.Check("https://a.org/a/b")
		if got.Allowed != (test.rule == "") || got.Rule != test.rule || robots.CrawlDelay != 0 {
			t.Errorf("%q: %+v, and a delay of %s", test.file, got, robots.CrawlDelay)
		}
	}
}
