package scope

import (
	"github.com/sidecrawl/sidecrawl/parser"
)

// Sites is [parser.Site], remembering its last answer: links come in runs of one host.
type Sites struct{ host, site string }

// Of returns a host's site.
func (s *Sites) Of(host string) string {
	if host != s.host {
		s.host, s.site = host, parser.Site(host)
	}
	return s.site
}
