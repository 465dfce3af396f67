package novelty

// Result is how much of a crawl is new. With a sample, it is of the sampled pages and their hosts.
type Result struct {
	Crawl   string   `json:"crawl"`
	Sources []Source `json:"sources"`
	Pages   Pages    `json:"pages"`
	// Hosts are those that gave a page. One is known if a source holds any URL of it, ours or not.
	Hosts Split `json:"hosts"`
	// Other is the documents that were fetched as pages and are not HTML. A sample has none.
	Other   Split         `json:"other"`
	ByHop   []Hop         `json:"by_hop"`
	ByFound map[Way]Split `json:"by_found"`
	Sample  *Sample       `json:"sample,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
	Files   []string      `json:"files,omitempty"`
}

// Source counts the pages that a source is the first to hold.
type Source struct {
	Name  string `json:"name"`
	Known int64  `json:"known"`
}

// Split counts things by whether a source holds them.
type Split struct {
	New   int64 `json:"new"`
	Known int64 `json:"known"`
}

func (s *Split) add(isNew bool) {
	if isNew {
		s.New++
	} else {
		s.Known++
	}
}

// Total returns both counts together.
func (s Split) Total() int64 { return s.New + s.Known }

// Share returns the part that is new, from 0 to 1.
func (s Split) Share() float64 { return float64(s.New) / float64(max(s.Total(), 1)) }

// Pages counts the HTML documents that were answered with 200.
type Pages struct {
	Split
	// Forbidden is how many of the new ones their robots.txt forbids to CCBot, and Allowed the rest.
	Forbidden int64 `json:"new_forbidden_to_ccbot"`
	Allowed   int64 `json:"new_allowed_to_ccbot"`
}

// Hop counts the pages at one distance from the seeds.
type Hop struct {
	Hop int `json:"hop"`
	Split
}

// Way is how a page was found, at its least hop. A redirect's target was found as the redirect was.
type Way string

// The ways.
const (
	Seed    Way = "seed"
	Link    Way = "link"
	Sitemap Way = "sitemap"
	Feed    Way = "feed"
)

// Ways returns the ways in the order in which they are shown.
func Ways() []Way { return []Way{Seed, Link, Sitemap, Feed} }
