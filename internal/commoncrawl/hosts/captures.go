package hosts

import (
	"context"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/ccindex"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Captured sums up what the index holds of a host.
type Captured struct {
	Host             string    `json:"url_host_name" parquet:"url_host_name"`
	RegisteredDomain string    `json:"registered_domain" parquet:"registered_domain"`
	URLCount         int64     `json:"url_count" parquet:"url_count"`
	Status2xx        int64     `json:"status_2xx" parquet:"status_2xx"`
	Status3xx        int64     `json:"status_3xx" parquet:"status_3xx"`
	Status4xx        int64     `json:"status_4xx" parquet:"status_4xx"`
	Status5xx        int64     `json:"status_5xx" parquet:"status_5xx"`
	TopMIME          *string   `json:"top_mime" parquet:"top_mime,dict"`
	Language         *string   `json:"language" parquet:"language,dict"`
	FirstSeen        time.Time `json:"first_seen" parquet:"first_seen,timestamp(millisecond)"`
	LastSeen         time.Time `json:"last_seen" parquet:"last_seen,timestamp(millisecond)"`
	TotalBytes       int64     `json:"total_bytes" parquet:"total_bytes"`
}

// Captures calls use for each host that a scan finds, in the order of reversed names.
func Captures(ctx context.Context, scan ccindex.Scan, use func(Captured) error) error {
	sorter := newSorter(scan.Client)
	defer sorter.Close()
	emit := oneAtATime(sorter.Add)
	err := scan.Run(ctx, func(_ string, read ccindex.Tallies) error { return captureFacts(read, strings.Clone, emit) })
	if err != nil {
		return err
	}
	return release.UnlessStopped(sorter.drain(ctx, "writing", 0, &Joiner{use: func(n *node) error {
		host, t := release.Reverse(n.name), &n.tally
		return use(Captured{
			Host: host, RegisteredDomain: release.DomainOf(host), URLCount: t.Captures, TotalBytes: t.Bytes,
			Status2xx: t.Classes[0], Status3xx: t.Classes[1], Status4xx: t.Classes[2], Status5xx: t.Classes[3],
			TopMIME: t.MIME.Top(), Language: t.Languages.Top(),
			FirstSeen: time.UnixMilli(t.First).UTC(), LastSeen: time.UnixMilli(t.Last).UTC(),
		})
	}}))
}
