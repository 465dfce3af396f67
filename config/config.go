package config

import "time"

// Config describes one crawl. Start from [Default] or [Load].
type Config struct {
	Output     string     `toml:"output"`
	Identity   Identity   `toml:"identity"`
	Seeds      Seeds      `toml:"seeds"`
	Scope      Scope      `toml:"scope"`
	Politeness Politeness `toml:"politeness"`
	Discovery  Discovery  `toml:"discovery"`
	Focus      Focus      `toml:"focus"`
	Known      Known      `toml:"known,omitempty"`
	Traps      Traps      `toml:"traps"`
	Refresh    Refresh    `toml:"refresh"`
	Network    Network    `toml:"network"`
	Archive    Archive    `toml:"archive"`
	Cluster    *Cluster   `toml:"cluster"`
}

// Identity is how the crawler introduces itself.
type Identity struct {
	Agent    string   `toml:"agent"`
	Contact  string   `toml:"contact"`
	AlsoObey []string `toml:"also_obey,omitempty"`
}

// Seeds are where a crawl starts.
type Seeds struct {
	URLs        []string     `toml:"urls"`
	File        string       `toml:"file"`
	CommonCrawl *CommonCrawl `toml:"commoncrawl"`
}

// CommonCrawl picks seeds from the rank table of a release.
type CommonCrawl struct {
	Release      string   `toml:"release"`
	Mirror       string   `toml:"mirror"`
	Top          int      `toml:"top"`
	Skip         int      `toml:"skip"`
	Level        string   `toml:"level"`
	By           string   `toml:"by"`
	Suffixes     []string `toml:"suffixes"`
	MaxPerDomain int      `toml:"max_per_domain"`
}

// Scope is what a crawl may fetch, and how much.
type Scope struct {
	MaxHops         int      `toml:"max_hops"`
	Within          string   `toml:"within"`
	OutsideHops     int      `toml:"outside_hops,omitempty"`
	MaxPages        int64    `toml:"max_pages"`
	MaxPagesPerHost int64    `toml:"max_pages_per_host"`
	MaxBytes        Size     `toml:"max_bytes"`
	MaxDuration     Duration `toml:"max_duration"`
	Assets          bool     `toml:"assets"`
	Types           []string `toml:"types,omitempty"`
	Include         []string `toml:"include"`
	Exclude         []string `toml:"exclude"`
	Block           []string `toml:"block"`
	Blocklist       string   `toml:"blocklist"`
	SameURL         []string `toml:"same_url"`
}

// Politeness spaces the requests.
type Politeness struct {
	HostDelay     Duration `toml:"host_delay"`
	IPDelay       Duration `toml:"ip_delay"`
	LatencyFactor float64  `toml:"latency_factor"`
	MaxWait       Duration `toml:"max_wait"`
}

// Discovery orders the URLs not yet fetched.
type Discovery struct {
	Order      string `toml:"order"`
	RandomSeed int64  `toml:"random_seed"`
	Sitemaps   bool   `toml:"sitemaps"`
	Feeds      bool   `toml:"feeds"`
	TDMRep     bool   `toml:"tdmrep,omitempty"`
}

// Focus names a topic to favour.
type Focus struct {
	Keywords []string `toml:"keywords"`
	Examples []string `toml:"examples"`
}

// Known names what already holds pages, which are then not fetched at the last hop.
type Known struct {
	Sources []string `toml:"sources,omitempty"`
}

// Traps tunes the guards against endless and worthless URL spaces.
type Traps struct {
	Enabled    bool     `toml:"enabled"`
	Learn      bool     `toml:"learn"`
	Allow      []string `toml:"allow"`
	SiteBudget int64    `toml:"site_budget"`
}

// Refresh orders the revisits.
type Refresh struct {
	Order       string   `toml:"order"`
	Share       float64  `toml:"share"`
	Feedback    string   `toml:"feedback"`
	MinInterval Duration `toml:"min_interval"`
	MaxInterval Duration `toml:"max_interval"`
}

// Network is how requests travel.
type Network struct {
	AllowPrivate bool     `toml:"allow_private"`
	Connections  int      `toml:"connections"`
	Timeout      Duration `toml:"timeout"`
	Retries      int      `toml:"retries"`
	MaxBody      Size     `toml:"max_body"`
	DNSServers   []string `toml:"dns_servers"`
	Proxy        string   `toml:"proxy"`
	CAFile       string   `toml:"ca_file"`

	Headers       Headers            `toml:"headers,omitempty"`
	SecretHeaders map[string]Headers `toml:"secret_headers,omitempty"` // by host
}

// Archive is how WARC files are written.
type Archive struct {
	FileSize     Size `toml:"file_size"`
	MinFreeSpace Size `toml:"min_free_space"`
}

// Default returns every default. It lacks a contact and seeds, so it is not yet valid.
func Default() Config {
	return Config{
		Output:     "out",
		Identity:   Identity{Agent: "sidecrawl"},
		Scope:      Scope{MaxHops: 2, Within: "anywhere"},
		Politeness: Politeness{HostDelay: Duration{2 * time.Second}, IPDelay: Duration{250 * time.Millisecond}, LatencyFactor: 3, MaxWait: Duration{5 * time.Minute}},
		Discovery:  Discovery{Sitemaps: true, Feeds: true},
		Traps:      Traps{Enabled: true, Learn: true, SiteBudget: 10_000},
		Refresh:    Refresh{Order: "longevity", Share: 0.5, MinInterval: Duration{time.Hour}, MaxInterval: Duration{30 * 24 * time.Hour}},
		Network:    Network{Connections: 2048, Timeout: Duration{30 * time.Second}, Retries: 3, MaxBody: 10 << 20},
		Archive:    Archive{FileSize: 1e9},
	}
}

// DefaultCommonCrawl returns the defaults of the [seeds.commoncrawl] table.
func DefaultCommonCrawl() *CommonCrawl {
	return &CommonCrawl{Release: "latest", Top: 1000, Level: "host", By: "harmonic"}
}
