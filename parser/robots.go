package parser

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/temoto/robotstxt"
)

// MaxRobotsSize is how much of a robots.txt is read. RFC 9309 §2.5 asks for at
// least 500 KiB.
const MaxRobotsSize = 512 << 10

// Robots holds the rules of one robots.txt for one crawler. It is safe for
// concurrent use. The zero value allows everything.
type Robots struct {
	CrawlDelay time.Duration
	Sitemaps   []string // as written; they belong to no group

	rules    []*robotsRule // the first match decides
	others   []otherRobots
	textSize int // of the file, which the rules' strings are parts of
}

// Verdict is what a robots.txt says about a URL, and where it says so.
type Verdict struct {
	Allowed bool
	Line    int    // 0 when no rule matched
	Rule    string // such as "Disallow: /staff/"
}

// ParseRobots reads a robots.txt by RFC 9309 for the crawler whose product token
// is agent. Lines that make no sense are skipped.
func ParseRobots(body []byte, agent string) *Robots {
	r, _ := parseRobots(body, agent)
	return r
}

// ParseRobotsObeying is [ParseRobots] for a crawler that also obeys the groups which name
// other agents. A group for "*" does not name them, and their Crawl-delay is their own.
func ParseRobotsObeying(body []byte, agent string, others []string) *Robots {
	r := ParseRobots(body, agent)
	for _, other := range others {
		if theirs, isNamed := parseRobots(body, other); isNamed {
			r.others = append(r.others, otherRobots{other, theirs})
		}
	}
	return r
}

type otherRobots struct {
	agent string
	rules *Robots
}

// parseRobots also reports whether some group names the agent, so that the * groups do not apply.
func parseRobots(body []byte, agent string) (_ *Robots, isNamed bool) {
	var (
		named, anyone    Robots
		sitemaps         []string
		forAgent, forAll bool // whom the current group addresses
		sawRule          bool
		// A Crawl-delay does not end a group, but is meant for the agents just above it.
		delayAgent, delayAll, sawDelay bool
	)
	for i, line := range robotsLines(body) {
		field, value := splitRobotsLine(line)
		switch field {
		case "user-agent":
			if sawRule || sawDelay {
				delayAgent = false
				delayAll = false
				sawDelay = false
			}
			if sawRule {
				forAgent = false
				forAll = false
				sawRule = false
			}
			names, _, _ := strings.Cut(value, "(") // a comment's commas divide nothing
			for name := range strings.SplitSeq(names, ",") {
				name = strings.TrimSpace(name)
				delayAll = delayAll || name == "*" || strings.HasPrefix(name, "* ")
				delayAgent = delayAgent || namesAgent(name, agent)
			}
			forAll = forAll || delayAll
			forAgent = forAgent || delayAgent
			isNamed = isNamed || delayAgent
		case "allow", "disallow":
			sawRule = true
			if forAgent && value != "" {
				named.rules = append(named.rules, newRobotsRule(field == "allow", value, i+1))
			} else if forAll && value != "" {
				anyone.rules = append(anyone.rules, newRobotsRule(field == "allow", value, i+1))
			}
		case "crawl-delay":
			sawDelay = true
			if delayAgent || sawRule && forAgent {
				named.CrawlDelay = max(named.CrawlDelay, parseCrawlDelay(value))
			} else if delayAll || sawRule && forAll {
				anyone.CrawlDelay = max(anyone.CrawlDelay, parseCrawlDelay(value))
			}
		case "sitemap":
			sitemaps = append(sitemaps, value)
		}
	}
	r := &anyone
	if isNamed {
		r = &named
	}
	r.Sitemaps = sitemaps
	r.textSize = len(body)
	slices.SortStableFunc(r.rules, func(a, b *robotsRule) int { return cmp.Compare(b.precedence(), a.precedence()) })
	return r, isNamed
}

// Check returns the verdict of the most specific rule that matches u (§2.2.2). Where that
// allows what another obeyed agent may not fetch, it is that agent's: "Disallow: / (for CCBot)".
func (r *Robots) Check(u URL) Verdict {
	own := r.check(u)
	for _, other := range r.others {
		if theirs := other.rules.check(u); own.Allowed && !theirs.Allowed {
			theirs.Rule += " (for " + other.agent + ")"
			return theirs
		}
	}
	return own
}

// Size returns about how many bytes of memory r holds. It grows as checks make rules ready for matching.
func (r *Robots) Size() int {
	const perFile, perRule, perSitemap = 200, 200, 32
	size := perFile + r.textSize + perRule*len(r.rules) + perSitemap*len(r.Sitemaps)
	for _, rule := range r.rules {
		size += int(rule.matcherSize.Load())
	}
	for _, other := range r.others {
		size += other.rules.Size()
	}
	return size
}

func (r *Robots) check(u URL) Verdict {
	if len(r.rules) == 0 || u.Target() == "/robots.txt" {
		return Verdict{Allowed: true}
	}
	target := normalizeEscapes(u.Target(), plainInTarget)
	for _, rule := range r.rules {
		if rule.matches(target) {
			field := "Disallow: "
			if rule.allow {
				field = "Allow: "
			}
			return Verdict{Allowed: rule.allow, Line: rule.line, Rule: field + rule.written}
		}
	}
	return Verdict{Allowed: true}
}

// browserEscaped are characters that a URL may hold encoded where a rule has them plain.
const browserEscaped = "\"'<>^`{|}"

var plainInRule, plainInTarget = allBut("$" + browserEscaped), allBut("*$" + browserEscaped)

func robotsLines(body []byte) []string {
	if len(body) > MaxRobotsSize {
		// A rule cut short would match more than its author meant.
		body = body[:bytes.LastIndexAny(body[:MaxRobotsSize], "\r\n")+1]
	}
	body = withoutMark(body)
	for _, mark := range []byte(byteOrderMark) { // part of one
		if len(body) == 0 || body[0] != mark {
			break
		}
		body = body[1:]
	}
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(body)), "\n")
}

func splitRobotsLine(line string) (field, value string) {
	line, _, _ = strings.Cut(line, "#")
	field, value, found := strings.Cut(line, ":")
	if !found {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		field, value = words[0], words[1]
	}
	return meantField(strings.ToLower(strings.Trim(field, " \t"))), strings.Trim(value, " \t")
}

// meantField corrects one slip of the finger. Allow is never guessed at, since that could open
// what a site has closed.
func meantField(field string) string {
	if field == "disallow" || field == "dissalow" || field == "disallowed" {
		return "disallow"
	}
	for _, known := range [...]string{"disallow", "user-agent", "crawl-delay", "sitemap"} {
		if isWithinOneSlip(field, known) {
			return known
		}
	}
	return field
}

// isWithinOneSlip reports whether at most one letter was added, dropped, changed, or swapped with the next.
func isWithinOneSlip(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return len(a) <= 1 && len(b) <= 1 || isSwap
}

// namesAgent reports whether a User-agent value, less any version or comment, is agent.
func namesAgent(value, agent string) bool {
	end := 0
	for end < len(value) && (isAlphanumeric(value[end]) || value[end] == '-' || value[end] == '_') {
		end++
	}
	return end > 0 && strings.EqualFold(value[:end], agent)
}

// parseCrawlDelay reads seconds as people write them: "10", "0.5", "0,5", "10s".
func parseCrawlDelay(value string) time.Duration {
	const longest = 365 * 24 * time.Hour
	number := strings.TrimRight(strings.ToLower(value), "second ")
	seconds, _ := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64) // 0 if malformed, +Inf if huge
	if math.IsNaN(seconds) || seconds < 0 {
		return 0
	}
	return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
}

type robotsRule struct {
	allow   bool
	line    int
	written string
	pattern string
	prefix  string // the pattern up to its first wildcard
	longest string // its longest literal piece
	least   int    // the length of the shortest target that can match

	compile     sync.Once
	matcher     *robotstxt.Group
	matcherSize atomic.Int32
}

func newRobotsRule(allow bool, written string, line int) *robotsRule {
	body, anchored := strings.CutSuffix(written, "$")
	body = normalizeEscapes(body, plainInRule)
	r := &robotsRule{allow: allow, line: line, written: written, pattern: body}
	if anchored {
		r.pattern += "$"
	}
	r.prefix, _, _ = strings.Cut(body, "*")
	for piece := range strings.SplitSeq(body, "*") {
		r.least += len(piece)
		if len(piece) > len(r.longest) {
			r.longest = piece
		}
	}
	return r
}

// precedence puts longer patterns first, and Allow before Disallow.
func (r *robotsRule) precedence() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

// matches asks robotstxt about each rule that may match, one at a time, because that library
// ranks rules and chooses groups against the RFC. It also leaves its patterns
// unanchored, so both sides are given a start that can occur nowhere else.
func (r *robotsRule) matches(target string) bool {
	const anchor = "/\x01"
	if len(target) < r.least || !strings.HasPrefix(target, r.prefix) || !strings.Contains(target, r.longest) {
		return false
	}
	r.compile.Do(func() {
		pattern := slices.CompactFunc([]byte(r.pattern), func(a, b byte) bool { return a == '*' && b == '*' })
		if file, err := robotstxt.FromString("User-agent: *\nDisallow: " + anchor + string(pattern)); err == nil {
			r.matcher = file.FindGroup("*")
			r.matcherSize.Store(int32(1500 + 60*len(pattern))) // as measured of a regular expression
		}
	})
	if r.matcher == nil {
		return !r.allow // what cannot be read is taken in the site's favour
	}
	return !r.matcher.Test(anchor + target)
}
