package audit

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// maxRobotsRedirects is how many are followed before a site is taken to have no robots.txt (RFC 9309 §2.3.1.2).
const maxRobotsRedirects = 5

// origin is what the archive shows the crawler to have known of one robots.txt.
type origin struct {
	// files holds the end of the origin's last search. It also holds the copies that
	// searches for other origins came upon since, which a crawler may use or not.
	files     []*robotsFile
	readAt    position
	redirects int
	// delay binds the whole host. A longer one that was read at another host binds only once
	// the crawler has shown, by coming back to this origin, that it has it.
	delay   time.Duration
	history []Robots
}

type robotsFile struct {
	body   []byte
	agent  string
	others []string
	parsed *parser.Robots
}

func (f *robotsFile) rules(agent string, others []string) *parser.Robots {
	if f.parsed == nil || f.agent != agent || !slices.Equal(f.others, others) {
		f.agent = agent
		f.others = others
		f.parsed = parser.ParseRobotsObeying(f.body, agent, others)
	}
	return f.parsed
}

// learn takes in an answer to the search for this origin's file or, if isOwn is false, another's.
func (o *origin) learn(name string, r *request, isOwn bool) {
	answer := r.Robots
	switch {
	case answer.Failed && !isOwn:
		return
	case answer.Failed: // the old rules stand; the search may be tried again from where it was
		o.note(name, r)
		return
	case answer.IsRedirect:
		// A failure to connect leaves no record, so this count may run ahead of the crawler's.
		o.redirects++
		if o.redirects <= maxRobotsRedirects {
			return
		}
	case isOwn:
		o.files = nil
	}
	if isOwn {
		o.redirects = 0
	}
	if !slices.ContainsFunc(o.files, func(f *robotsFile) bool { return bytes.Equal(f.body, answer.Body) }) {
		o.files = append(o.files, &robotsFile{body: answer.Body})
	}
	if isOwn || o.readAt == 0 {
		o.readAt = r.Position
	}
	if delay := o.crawlDelay(r.agent()); delay < o.delay || r.URL.Host() == parser.URL(name).Host() {
		o.delay = delay
	}
	o.note(name, r)
}

func (o *origin) crawlDelay(agent string) time.Duration {
	if len(o.files) == 0 {
		return 0
	}
	delay := time.Duration(math.MaxInt64)
	for _, f := range o.files {
		delay = min(delay, f.rules(agent, f.others).CrawlDelay) // which no other agent changes
	}
	return delay
}

// check returns the verdict of a file that allows a request or, if none does, of the newest.
func (o *origin) check(r *request, alsoObey []string) (verdict parser.Verdict) {
	for _, f := range o.files {
		verdict = f.rules(r.agent(), alsoObey).Check(r.URL)
		if verdict.Allowed {
			break
		}
	}
	return verdict
}

// note adds an answer to the history, in which equal ones in a row are one.
func (o *origin) note(name string, r *request) {
	read := Robots{Origin: name, Since: r.end(), Reads: 1, URL: r.URL, Status: r.Status, Failed: r.Robots.Failed}
	if !read.Failed {
		read.Text = string(r.Robots.Body)
		read.CrawlDelay = parser.ParseRobots(r.Robots.Body, r.agent()).CrawlDelay.Seconds()
	}
	if n := len(o.history); n > 0 {
		if last := &o.history[n-1]; last.Status == read.Status && last.Failed == read.Failed && last.Text == read.Text {
			last.Reads++
			return
		}
	}
	for i := range o.history {
		if earlier := &o.history[i]; earlier.Until.IsZero() && (earlier.Failed || !read.Failed) {
			earlier.Until = read.Since
		}
	}
	o.history = append(o.history, read)
}
