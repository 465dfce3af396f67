package scope

import (
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// rememberedSites is enough for the hosts in the menus of some hundred sites.
const rememberedSites = 1 << 12

// Sites is [parser.Site], remembering recent answers: links come in runs of one host, and
// a site's pages link to the same hosts. The zero value is ready to use.
type Sites struct {
	host, site string
	recent     map[string]string
}

// Of returns a host's site.
func (s *Sites) Of(host string) string {
	if host == s.host {
		return s.site
	}
	site, ok := s.recent[host]
	if !ok {
		if s.recent == nil || len(s.recent) == rememberedSites {
			s.recent = map[string]string{}
		}
		host = strings.Clone(host) // or it would keep all its page's links
		site = parser.Site(host)
		s.recent[host] = site
	}
	s.host, s.site = host, site
	return site
}
