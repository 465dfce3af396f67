package parser

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// TDMRepPath is where an origin lists what it reserves from text and data mining.
const TDMRepPath = "/.well-known/tdmrep.json"

// SiteOptOuts is what an origin's robots.txt and tdmrep.json reserve. It is safe for
// concurrent use. The zero value reserves nothing.
type SiteOptOuts struct {
	signals, usages statements
	tdmRules        statements // the first match decides
}

// statement says of the URLs under a pattern whether they are reserved.
type statement struct {
	where    *robotsRule
	reserves bool
}

type statements []statement

// ParseSiteOptOuts reads an origin's two files, of which either may be empty, for the
// crawler whose product token is agent. What makes no sense is skipped.
func ParseSiteOptOuts(robots, tdmrep []byte, agent string) SiteOptOuts {
	lines := robotsLines(robots)
	return SiteOptOuts{
		signals:  robotsStatements(lines, agent, "content-signal", signalReserves),
		usages:   robotsStatements(lines, agent, "content-usage", usageReserves),
		tdmRules: tdmStatements(tdmrep),
	}
}

// IsEmpty reports whether the files say nothing of opting out.
func (s SiteOptOuts) IsEmpty() bool { return len(s.signals)+len(s.usages)+len(s.tdmRules) == 0 }

// Check returns what is reserved of u.
func (s SiteOptOuts) Check(u URL) (o OptOuts) {
	if s.IsEmpty() {
		return 0
	}
	target := normalizeEscapes(u.Target(), plainInTarget)
	if s.signals.longestReserves(target) {
		o |= ContentSignal
	}
	if s.usages.longestReserves(target) {
		o |= ContentUsage
	}
	first := slices.IndexFunc(s.tdmRules, func(rule statement) bool { return rule.where.matches(target) })
	if first >= 0 && s.tdmRules[first].reserves {
		o |= TDMRep
	}
	return o
}

// longestReserves lets the longest pattern that matches decide and, among equals, a refusal.
func (all statements) longestReserves(target string) (reserves bool) {
	longest := 0
	for _, s := range all {
		length := len(s.where.pattern)
		if length >= longest && s.where.matches(target) {
			reserves = s.reserves || reserves && length == longest
			longest = length
		}
	}
	return reserves
}

// robotsStatements returns the lines of one field that address the agent or, if none
// does, every crawler. A line above the first group addresses every crawler.
func robotsStatements(lines []string, agent, wanted string, reserves func(preferences string) bool) statements {
	var named, anyone statements
	forAgent, forAll := false, true
	inAgents := false // the last line that counts was a User-agent
	for i, line := range lines {
		field, value := splitRobotsLine(line)
		switch field {
		case "", "sitemap":
			continue
		case "user-agent", "useragent", "user agent":
			forAgent = inAgents && forAgent || namesAgent(value, agent)
			forAll = inAgents && forAll || strings.HasPrefix(value, "*")
			inAgents = true
			continue
		}
		inAgents = false
		if field != wanted {
			continue
		}
		path := "/"
		if end := strings.IndexAny(value, " \t"); end > 0 && (value[0] == '/' || value[0] == '*') {
			path, value = value[:end], value[end:]
		}
		s := statement{newRobotsRule(false, strings.Clone(path), i+1), reserves(value)}
		if forAgent {
			named = append(named, s)
		} else if forAll {
			anyone = append(anyone, s)
		}
	}
	if len(named) > 0 {
		return named
	}
	return anyone
}

func tdmStatements(body []byte) (all statements) {
	var rules []struct {
		Location    string          `json:"location"`
		Reservation json.RawMessage `json:"tdm-reservation"` // a number, or by mistake a string
	}
	_ = json.Unmarshal(bytes.TrimPrefix(body, []byte(byteOrderMark)), &rules) // a rule of the wrong shape stays empty
	for i, rule := range rules {
		if rule.Location == "" {
			continue
		}
		pattern := "/" + strings.TrimPrefix(rule.Location, "/")
		all = append(all, statement{newRobotsRule(false, pattern, i+1), tdmReservation(string(rule.Reservation)) == TDMRep})
	}
	return all
}
