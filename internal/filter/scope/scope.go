package scope

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Refusal names the rule that keeps a URL out. The zero value keeps none out.
type Refusal struct {
	Rule   string `json:"rule"`
	Detail string `json:"detail,omitempty"`
}

// Role says which rules a URL is spared.
type Role uint8

// The roles.
const (
	Linked    Role = iota // spared none
	Seed                  // spared include, and the rules on actions and file types: it was asked for by name
	Embedded              // spared include and within: a page needs it wherever it is
	Listing               // a sitemap or feed; spared include and file types
	Neighbour             // spared only within: it is near enough for outside_hops
)

// Scope holds a config's rules. It is not safe for concurrent use.
type Scope struct {
	Blocked *Targets

	config           config.Scope
	include, exclude []*regexp.Regexp
	seeds            hashtable.Table
}

// New compiles a validated config, whose blocklist has been read into Block and whose types have been parsed.
func New(c config.Scope) (*Scope, error) {
	s := &Scope{config: c, Blocked: new(Targets)}
	for _, list := range []struct {
		patterns []string
		compiled *[]*regexp.Regexp
	}{{c.Include, &s.include}, {c.Exclude, &s.exclude}} {
		for _, pattern := range list.patterns {
			compiled, err := regexp.Compile(pattern)
			if err != nil {
				return nil, err
			}
			*list.compiled = append(*list.compiled, compiled)
		}
	}
	return s, s.Blocked.Add(c.Block...)
}

// NeedsSeeds reports whether the scope depends on [Scope.AddSeed].
func (s *Scope) NeedsSeeds() bool { return s.config.Within != "anywhere" }

// AddSeed lets in the seed's host or site.
func (s *Scope) AddSeed(u parser.URL) {
	if s.NeedsSeeds() {
		s.seeds.Put(s.home(u), 1)
	}
}

// home is what a URL must share with a seed. A host and its www form are one, since
// most seeds redirect from one to the other.
func (s *Scope) home(u parser.URL) uint64 {
	if s.config.Within == "seed-domains" {
		return xxh3.HashString(parser.Site(u.Host()))
	}
	return xxh3.HashString(strings.TrimPrefix(u.Host(), "www."))
}

// IsWithin reports whether u lies on the seeds' hosts or sites, if the scope asks for that.
func (s *Scope) IsWithin(u parser.URL) bool { return !s.NeedsSeeds() || s.seeds.Get(s.home(u)) != 0 }

// Check returns the rule that refuses u, if any. addr is zero until it is known.
func (s *Scope) Check(u parser.URL, role Role, addr netip.Addr) Refusal {
	if target, ok := s.Blocked.Match(u, addr); ok {
		return Refusal{"block", target}
	}
	if pattern, ok := firstMatch(s.exclude, u); ok {
		return Refusal{"exclude", pattern}
	}
	if role == Neighbour {
		role = Linked
	} else if role != Embedded && !s.IsWithin(u) {
		return Refusal{"within", s.config.Within}
	}
	if action := actionOf(u); action != "" && role != Seed {
		return Refusal{"action", action}
	}
	if refusal := s.checkType(u, role); refusal.Rule != "" || role != Linked {
		return refusal
	}
	if _, ok := firstMatch(s.include, u); !ok && len(s.include) > 0 {
		return Refusal{"include", "no pattern matches"}
	}
	return Refusal{}
}

// checkType goes by the URL's extension. Without a list of types, links lead only to text unless assets are on.
func (s *Scope) checkType(u parser.URL, role Role) Refusal {
	types := Types(s.config.Types)
	switch {
	case len(types) > 0 && (role == Linked || role == Embedded):
		extension := extensionOf(u)
		if mediaType := typeOfExtension(extension); mediaType != "" && !types.Has(mediaType) {
			return Refusal{"types", "." + extension + " stands for " + mediaType}
		}
	case role == Linked && !s.config.Assets:
		if extension := extensionOf(u); isNotText(extension) {
			return Refusal{"assets", "." + extension + " is not text"}
		}
	}
	return Refusal{}
}

func firstMatch(patterns []*regexp.Regexp, u parser.URL) (string, bool) {
	for _, pattern := range patterns {
		if pattern.MatchString(string(u)) {
			return pattern.String(), true
		}
	}
	return "", false
}
