package hosts

import (
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Row is a ranked host or domain. What was not measured is nil.
type Row struct {
	Host             string  `json:"host" parquet:"host"`
	HostRev          string  `json:"host_rev" parquet:"host_rev"`
	TLD              string  `json:"tld" parquet:"tld,dict"`
	RegisteredDomain string  `json:"registered_domain" parquet:"registered_domain"`
	HarmonicPos      int64   `json:"harmonic_pos" parquet:"harmonic_pos"`
	HarmonicVal      float64 `json:"harmonic_val" parquet:"harmonic_val"`
	PageRankPos      int64   `json:"pagerank_pos" parquet:"pagerank_pos"`
	PageRankVal      float64 `json:"pagerank_val" parquet:"pagerank_val"`
	Hosts            *int64  `json:"n_hosts,omitempty" parquet:"n_hosts"`

	NodeID    *int64 `json:"node_id,omitempty" parquet:"node_id"`
	InDegree  *int64 `json:"in_degree,omitempty" parquet:"in_degree"`
	OutDegree *int64 `json:"out_degree,omitempty" parquet:"out_degree"`

	URLCount   *int64     `json:"url_count,omitempty" parquet:"url_count"`
	Status2xx  *int64     `json:"status_2xx,omitempty" parquet:"status_2xx"`
	Status3xx  *int64     `json:"status_3xx,omitempty" parquet:"status_3xx"`
	Status4xx  *int64     `json:"status_4xx,omitempty" parquet:"status_4xx"`
	Status5xx  *int64     `json:"status_5xx,omitempty" parquet:"status_5xx"`
	TopMIME    *string    `json:"top_mime,omitempty" parquet:"top_mime,dict"`
	Language   *string    `json:"language,omitempty" parquet:"language,dict"`
	FirstSeen  *time.Time `json:"first_seen,omitempty" parquet:"first_seen,timestamp(millisecond)"`
	LastSeen   *time.Time `json:"last_seen,omitempty" parquet:"last_seen,timestamp(millisecond)"`
	TotalBytes *int64     `json:"total_bytes,omitempty" parquet:"total_bytes"`
}

// NewRow returns the row of a rank alone.
func NewRow(rank release.Rank) Row {
	row := Row{
		Host: release.Reverse(rank.Name), HostRev: rank.Name,
		HarmonicPos: rank.HarmonicPos, HarmonicVal: rank.Harmonic, PageRankPos: rank.PageRankPos, PageRankVal: rank.PageRank,
	}
	row.RegisteredDomain = release.DomainOf(row.Host)
	if !release.IsAddress(row.Host) {
		row.TLD, _, _ = strings.Cut(rank.Name, ".")
	}
	if rank.Hosts > 0 {
		row.Hosts = new(rank.Hosts)
	}
	return row
}

// Unmeasured returns the columns that are nil in every row of s.
func (s Source) Unmeasured() (columns []string) {
	if s.Level != release.Domain {
		columns = append(columns, "n_hosts")
	}
	if !s.Degrees {
		columns = append(columns, "node_id", "in_degree", "out_degree")
	}
	if len(s.Crawls) == 0 {
		columns = append(columns, "url_count", "status_2xx", "status_3xx", "status_4xx", "status_5xx", "top_mime", "language", "first_seen", "last_seen", "total_bytes")
	}
	return columns
}

func (r *Row) setDegrees(d Degree) {
	r.NodeID = &d.NodeID
	r.InDegree = &d.InDegree
	r.OutDegree = &d.OutDegree
}

func (r *Row) setCaptures(t ccindex.Tally) {
	r.URLCount, r.TotalBytes = &t.Captures, &t.Bytes
	r.Status2xx = &t.Classes[0]
	r.Status3xx = &t.Classes[1]
	r.Status4xx = &t.Classes[2]
	r.Status5xx = &t.Classes[3]
	r.TopMIME, r.Language = t.MIME.Top(), t.Languages.Top()
	if t.Captures > 0 {
		r.FirstSeen = new(time.UnixMilli(t.First).UTC())
		r.LastSeen = new(time.UnixMilli(t.Last).UTC())
	}
}
