package audit

import (
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// maxBreaches is how many breaches are described. All are counted.
const maxBreaches = 100

// Report is the result of an audit. A gap runs from the end of one answer to the start
// of the next request to the same host.
type Report struct {
	Subject string    `json:"subject,omitempty"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`

	Requests      int64            `json:"requests"`
	Bytes         int64            `json:"bytes"`
	HostCount     int64            `json:"host_count"`
	First         time.Time        `json:"first,omitzero"`
	Last          time.Time        `json:"last,omitzero"`
	Statuses      map[int]int64    `json:"statuses"`
	Unanswered    int64            `json:"unanswered"`
	Purposes      map[string]int64 `json:"purposes"`
	LeastGap      *float64         `json:"least_gap_seconds"`
	MedianGap     *float64         `json:"median_gap_seconds"`
	BusiestMinute Minute           `json:"busiest_minute,omitzero"`
	UserAgents    []string         `json:"user_agents"`
	Promises      []Promise        `json:"promises"` // none for a folder without its state

	// These are left out for a whole crawl.
	Hosts    []Host    `json:"hosts,omitempty"`
	Robots   []Robots  `json:"robots,omitempty"`
	Commands []Command `json:"commands,omitempty"`

	BreachCount int64            `json:"breach_count"`
	Broken      map[string]int64 `json:"breaches_by_rule"`
	Breaches    []Breach         `json:"breaches"`
	Unread      []string         `json:"unread"` // what kept the audit from being complete
}

// Minute is one minute of the clock.
type Minute struct {
	Start    time.Time `json:"start"`
	Requests int64     `json:"requests"`
}

// Promise is the configured spacing from some time on.
type Promise struct {
	Since         time.Time `json:"since"`
	HostDelay     float64   `json:"host_delay_seconds"`
	IPDelay       float64   `json:"ip_delay_seconds"`
	LatencyFactor float64   `json:"latency_factor"`
}

// Command is an operator's block, unblock or slow that names an audited host.
type Command struct {
	Time   time.Time `json:"time"`
	Action string    `json:"action"`
	Target string    `json:"target"`
	Delay  float64   `json:"delay_seconds,omitempty"`
}

// Host is one host's share.
type Host struct {
	Host      string       `json:"host"`
	Addresses []netip.Addr `json:"addresses"`
	Requests  int64        `json:"requests"`
	Bytes     int64        `json:"bytes"`
	LeastGap  *float64     `json:"least_gap_seconds"`
}

// Robots is an origin's robots.txt for as long as it stayed the same, or a time in which it could not be read.
type Robots struct {
	Origin     string     `json:"origin"`
	Since      time.Time  `json:"since"`
	Until      time.Time  `json:"until,omitzero"`
	Reads      int        `json:"reads"`
	URL        parser.URL `json:"url"` // after any redirects
	Status     int        `json:"status"`
	Failed     bool       `json:"failed"`
	CrawlDelay float64    `json:"crawl_delay_seconds"`
	Text       string     `json:"text"`
}

// Breach is a request that broke a rule, and the record that shows it.
type Breach struct {
	Time   time.Time  `json:"time"`
	URL    parser.URL `json:"url"`
	Rule   string     `json:"rule"`
	Detail string     `json:"detail"`
	File   string     `json:"file"`
	Offset int64      `json:"offset"`
}

// Request is one request, judged.
type Request struct {
	Line
	Gap      *float64 `json:"gap_seconds"` // nil for a host's first
	Breaches []Breach `json:"breaches,omitempty"`
}

// Line is one request, as a server's log would have it.
type Line struct {
	Time        string  `json:"time" parquet:"time"`
	URL         string  `json:"url" parquet:"url"`
	Address     string  `json:"address" parquet:"address"`
	Purpose     string  `json:"purpose" parquet:"purpose"`
	Status      int     `json:"status" parquet:"status"`
	Bytes       int64   `json:"bytes" parquet:"bytes"`
	TookSeconds float64 `json:"took_seconds" parquet:"took_seconds"`
}
