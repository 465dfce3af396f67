package trap

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Name joins a site and a pattern or rule. No other target has a space in it.
func Name(site, pattern string) string { return site + " " + pattern }

// ParseAllowed returns the one spelling of a target, or of a trap's name.
func ParseAllowed(typed string) (string, error) {
	if words := strings.Fields(typed); len(words) == 2 {
		site, err := release.ParseName(words[0])
		if err != nil && !release.IsAddress(words[0]) {
			return "", fmt.Errorf("%.200q is not a trap's name, which is a site and a pattern, without quotes", typed)
		}
		return Name(cmp.Or(site, words[0]), words[1]), nil
	}
	return scope.ParseTarget(typed)
}

// allowList is what the operator has lifted the guards from.
type allowList struct {
	targets scope.Targets
	traps   map[string]bool // by name
}

// SetAllowed lifts the guards from these targets and traps, and from no others.
func (g *Guard) SetAllowed(typed []string) (err error) {
	g.allowed = allowList{traps: map[string]bool{}}
	for _, one := range typed {
		err = errors.Join(err, g.allowed.add(one))
	}
	return err
}

func (a *allowList) add(typed string) error {
	target, err := ParseAllowed(typed)
	switch {
	case err != nil:
		return err
	case strings.Contains(target, " "):
		a.traps[target] = true
		return nil
	}
	return a.targets.Add(target)
}

// covers reports whether u is allowed by a target, or by the name of one of its patterns.
func (a *allowList) covers(u parser.URL, site string, patterns ...string) bool {
	if _, ok := a.targets.Match(u, netip.Addr{}); ok || len(a.traps) == 0 {
		return ok
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool { return a.traps[Name(site, pattern)] })
}

// Site returns the first part of the trap's name.
func (t Trap) Site() string {
	site, _, _ := strings.Cut(t.Name, " ")
	return site
}

// Pattern returns the rest.
func (t Trap) Pattern() string { return strings.TrimPrefix(t.Name, t.Site()+" ") }
