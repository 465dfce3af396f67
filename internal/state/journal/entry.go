package journal

import (
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Entry is one event. At most one field besides Time and Broadcast is set.
type Entry struct {
	Time    time.Time `cbor:"1,keyasint"`
	Start   *Start    `cbor:"2,keyasint,omitempty"`
	Stop    string    `cbor:"3,keyasint,omitempty"` // why a run ended in good order
	Seeds   *Seeds    `cbor:"4,keyasint,omitempty"`
	Opened  string    `cbor:"5,keyasint,omitempty"` // the name of a WARC file about to be created
	Visit   *Visit    `cbor:"6,keyasint,omitempty"`
	Control *Control  `cbor:"7,keyasint,omitempty"`
	Pass    *Pass     `cbor:"8,keyasint,omitempty"`
	// Reoffer offers the links of the next so many old entries again, under new rules.
	Reoffer int `cbor:"9,keyasint,omitempty"`
	// Moved is the home page to which a seed has moved, taking its scope along.
	Moved parser.URL `cbor:"40,keyasint,omitempty"`

	// In a cluster:
	Broadcast  *Broadcast  `cbor:"10,keyasint,omitempty"`
	Joined     *Membership `cbor:"11,keyasint,omitempty"`
	Delivery   *Delivery   `cbor:"12,keyasint,omitempty"`
	TermCounts *Visit      `cbor:"13,keyasint,omitempty"` // as much of one as the keyword extractor takes
	Ending     *Ending     `cbor:"14,keyasint,omitempty"`
}

// Made returns when the entry was first recorded, in whichever folder.
func (e *Entry) Made() time.Time {
	if e.Broadcast != nil {
		return e.Broadcast.Time
	}
	return e.Time
}

// Start begins a run. Entries are applied under the config of the last Start, not
// of the process that replays them.
type Start struct {
	Config    string `cbor:"1,keyasint"` // TOML, with the blocklist written out and without credentials
	UserAgent string `cbor:"2,keyasint"`
	// Examples counts the words of the focus examples that are files.
	Examples map[string]int `cbor:"3,keyasint,omitempty"`
	// Keys is the urlkey.Rules under which the crawl files its URLs. It is the same in every run.
	Keys uint8 `cbor:"10,keyasint,omitempty"`
}

// Seeds adds seeds.
type Seeds struct {
	List    []Seed `cbor:"1,keyasint,omitempty"`
	Release string `cbor:"2,keyasint,omitempty"` // that List was taken from
	// Completes is the digest of a source of seeds that has now been read to its end.
	Completes string `cbor:"3,keyasint,omitempty"`
	// Drops lists the digests of sources that the config has ceased to name.
	Drops []string `cbor:"4,keyasint,omitempty"`
	// Restarts withdraws every earlier seed. Those that stay are added again after it.
	Restarts bool `cbor:"5,keyasint,omitempty"`
}

// Seed is a URL at hop 0.
type Seed struct {
	URL       parser.URL `cbor:"1,keyasint"`
	Bare      bool       `cbor:"2,keyasint,omitempty"` // given as a host name: http and www. are tried if https fails
	Rank      int64      `cbor:"3,keyasint,omitempty"` // in the release; 0 if from a list
	PageRank  float64    `cbor:"4,keyasint,omitempty"`
	IsExample bool       `cbor:"5,keyasint,omitempty"` // of the topic
}

// Control is an operator's command.
type Control struct {
	Action  string        `cbor:"1,keyasint" json:"action"`
	Targets []string      `cbor:"2,keyasint,omitempty" json:"targets,omitempty"`
	Delay   time.Duration `cbor:"3,keyasint,omitempty" json:"delay_ns,omitempty"`
}

// Brief returns the command with no more than its first few targets.
func (c *Control) Brief() string {
	words := append([]string{c.Action}, c.Targets[:min(len(c.Targets), 10)]...)
	if c.Delay > 0 {
		words = append(words, c.Delay.String())
	}
	return strings.Join(words, " ")
}

// Pass makes pages due for another visit, best first.
type Pass struct {
	Number        int          `cbor:"1,keyasint"`
	URLs          []parser.URL `cbor:"2,keyasint,omitempty"`
	Band          uint8        `cbor:"3,keyasint,omitempty"`
	IsLimited     bool         `cbor:"4,keyasint,omitempty"` // to the URLs that it names
	RereadsRobots bool         `cbor:"5,keyasint,omitempty"`
}

// Purpose is why a URL is requested.
type Purpose uint8

// The purposes.
const (
	Page Purpose = iota
	Asset
	Robots
	Sitemap
	Feed
)

func (p Purpose) String() string {
	return [...]string{"page", "asset", "robots", "sitemap", "feed", "unknown"}[min(p, Feed+1)]
}

// Visit is one attempt at a URL. It has one of three outcomes: a Status, a Cause of
// failure, or the Rule under which it was not requested.
type Visit struct {
	URL      parser.URL `cbor:"1,keyasint"`
	Purpose  Purpose    `cbor:"2,keyasint,omitempty"`
	Hop      uint8      `cbor:"3,keyasint,omitempty"` // when it was requested; it may fall later
	Chain    uint8      `cbor:"4,keyasint,omitempty"` // redirects and other free steps that led here
	Fallback uint8      `cbor:"5,keyasint,omitempty"` // which form of a bare seed this is, from 1
	For      string     `cbor:"6,keyasint,omitempty"` // the origin whose robots.txt is sought

	Start time.Time     `cbor:"7,keyasint,omitzero"`
	Took  time.Duration `cbor:"8,keyasint,omitempty"`
	Addr  netip.Addr    `cbor:"9,keyasint,omitzero"`

	Status int    `cbor:"10,keyasint,omitempty"`
	Cause  string `cbor:"11,keyasint,omitempty"` // a fetcher.Cause
	Rule   string `cbor:"12,keyasint,omitempty"`
	Detail string `cbor:"13,keyasint,omitempty"` // of the cause or rule, for people

	MediaType    string        `cbor:"14,keyasint,omitempty"`
	Bytes        int64         `cbor:"15,keyasint,omitempty"` // received, headers included
	Digest       string        `cbor:"16,keyasint,omitempty"` // of the payload: SHA-1 in base 32
	Truncated    string        `cbor:"17,keyasint,omitempty"`
	ETag         string        `cbor:"18,keyasint,omitempty"`
	LastModified string        `cbor:"19,keyasint,omitempty"`
	RetryAfter   time.Duration `cbor:"20,keyasint,omitempty"`
	// 21 was used by earlier releases.
	IsChunked bool `cbor:"70,keyasint,omitempty"` // the payload came with chunk framing

	Title   string `cbor:"22,keyasint,omitempty"`
	Noindex bool   `cbor:"23,keyasint,omitempty"`
	Links   Links  `cbor:"24,keyasint,omitzero"`
	Robots  []byte `cbor:"25,keyasint,omitempty"` // the body of a robots.txt

	OptOuts parser.OptOuts `cbor:"60,keyasint,omitempty"` // the page's own
	IsShell bool           `cbor:"61,keyasint,omitempty"` // it is empty until its scripts run
	// IsTDMRep marks a visit for Robots that seeks its own origin's tdmrep.json instead. Robots then holds that.
	IsTDMRep bool `cbor:"62,keyasint,omitempty"`

	Stored   Stored    `cbor:"26,keyasint,omitzero"`
	Original *Original `cbor:"27,keyasint,omitempty"` // set if it is stored as a revisit record

	Text     uint64  `cbor:"28,keyasint,omitempty"` // a hash of the visible text; 0 if it is not a page of text
	IsBarren bool    `cbor:"29,keyasint,omitempty"` // it showed nothing new to its site
	Sketch   []byte  `cbor:"30,keyasint,omitempty"` // a shingle.Sketch
	Modified []int64 `cbor:"31,keyasint,omitempty"` // for each link of a sitemap or feed: Unix seconds, or 0

	// For the guard against traps:
	Canonical  parser.URL `cbor:"50,keyasint,omitempty"` // if it names another URL
	Routine    []byte     `cbor:"51,keyasint,omitempty"` // a bit for each link: see [Visit.IsRoutine]
	Trace      Trace      `cbor:"52,keyasint,omitzero"`  // if it is barren
	IsOnBarren bool       `cbor:"53,keyasint,omitempty"` // it was found on a barren page

	// In a focused crawl:
	Features     uint8              `cbor:"32,keyasint,omitempty"` // the focus.Features that led here
	IsExample    bool               `cbor:"33,keyasint,omitempty"`
	Relevance    *uint8             `cbor:"34,keyasint,omitempty"` // from 0 to 100
	LinkFeatures []byte             `cbor:"35,keyasint,omitempty"` // for each link
	Terms        map[string]int     `cbor:"36,keyasint,omitempty"`
	Profile      map[string]float32 `cbor:"38,keyasint,omitempty"` // a focus.Profile

	// SeedSet says which seeds Hop is the distance from: how many times they had been restarted.
	SeedSet int `cbor:"80,keyasint,omitempty"`

	Worker string `cbor:"37,keyasint,omitempty"` // that made it, if it was delivered

	Blame       Blame    `cbor:"40,keyasint,omitempty"` // for getting no answer
	IsProbe     bool     `cbor:"41,keyasint,omitempty"` // a page that was there is asked for again, to tell a broken host from broken pages
	IsWhole     bool     `cbor:"42,keyasint,omitempty"` // it ended short of its declared length, but that is all there is
	SetCookies  []string `cbor:"43,keyasint,omitempty"` // the values of those fields
	SentCookies uint32   `cbor:"44,keyasint,omitempty"` // a hash of the Cookie field; 0 if there was none
}

// Blame is what the rest of the crawl's traffic said of a request that got no answer.
type Blame uint8

// The findings.
const (
	OnThem  Blame = iota
	InDoubt       // nothing showed whether our own network worked
	OnUs
)

// Stored is where a visit's records lie. It is zero if no request was sent.
type Stored struct {
	File   string `cbor:"1,keyasint"` // in warc/, by its sealed name
	Offset int64  `cbor:"2,keyasint"` // of the request record
	Length int64  `cbor:"3,keyasint"` // of all the visit's records
	CRC    uint32 `cbor:"4,keyasint"` // CRC-32C of those bytes

	ResponseOffset int64  `cbor:"5,keyasint,omitempty"` // of the response or revisit record
	ResponseLength int64  `cbor:"6,keyasint,omitempty"` // 0 if there is none
	ResponseID     string `cbor:"7,keyasint,omitempty"`
	IsEmpty        bool   `cbor:"8,keyasint,omitempty"` // it is the revisit record of a 304, without a block
}

// Original names the response record that holds a revisit's payload.
type Original struct {
	URL    parser.URL `cbor:"1,keyasint"`
	Date   time.Time  `cbor:"2,keyasint"`
	ID     string     `cbor:"3,keyasint"`
	Digest string     `cbor:"4,keyasint"`
	Entry  int64      `cbor:"5,keyasint"` // its visit in this journal
}

// VisitAt returns the visit in the entry at an offset. It is never nil.
type VisitAt func(offset int64) *Visit

// AsOriginal names the response that holds the payload of this visit, whose entry is at offset.
func (v *Visit) AsOriginal(offset int64) *Original {
	if v.Original != nil {
		return v.Original
	}
	return &Original{URL: v.URL, Date: v.Start, ID: v.Stored.ResponseID, Digest: v.Digest, Entry: offset}
}

// End returns when the visit ended.
func (v *Visit) End() time.Time { return v.Start.Add(v.Took) }

// IsTransient reports whether the status says "not now" and nothing about the URL.
func (v *Visit) IsTransient() bool {
	return v.Status == 408 || v.Status == 429 || v.Status >= 500 && v.Status != 501
}

// SetsLinks reports whether v's links replace those of earlier visits to its URL.
// Failures and 304s leave them as they were.
func (v *Visit) SetsLinks() bool { return v.Status != 0 && v.Status != 304 && !v.IsTransient() }

// Redirect returns where the visit was sent on to, if anywhere.
func (v *Visit) Redirect() (parser.URL, bool) {
	if len(v.Links) > 0 && v.Links[0].Kind == parser.Redirect {
		return v.Links[0].URL, true
	}
	return "", false
}
