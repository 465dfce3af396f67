package backlinks

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Row is one link, with what is known of the page that it stands on.
type Row struct {
	Source    parser.URL `json:"source" parquet:"source"`
	Target    parser.URL `json:"target" parquet:"target"`
	Type      string     `json:"type" parquet:"type"`
	Text      string     `json:"text" parquet:"text"`
	Nofollow  bool       `json:"nofollow" parquet:"nofollow"`
	Noindex   bool       `json:"noindex" parquet:"noindex"`
	FirstSeen time.Time  `json:"first_seen" parquet:"first_seen,timestamp(millisecond)"`
	LastSeen  time.Time  `json:"last_seen" parquet:"last_seen,timestamp(millisecond)"`
	IP        string     `json:"ip" parquet:"ip"`
}

// Filter chooses among the links to a target. The zero value takes all from outside it.
type Filter struct {
	Internal     bool          // also links from the target's own host or domain
	Kinds        []parser.Kind // empty for all
	SkipNofollow bool
}

func (f Filter) takes(s sighting) bool {
	return (len(f.Kinds) == 0 || slices.Contains(f.Kinds, s.kind)) && (!f.SkipNofollow || !s.nofollow)
}

// Links yields the links to t, ordered by target and then by source, each by
// reversed host and then by path.
func (x *Index) Links(ctx context.Context, t Target, f Filter) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for newest, oldest := range distinct(scan(x.segments, t.prefixes(f.Internal)...)) {
			if !f.takes(newest) {
				continue
			}
			p := x.page(newest.source)
			if ctx.Err() != nil || x.err() != nil {
				break
			}
			if p.stamp != newest.stamp {
				continue
			}
			row := Row{
				Source: urlOf(newest.source), Target: urlOf(newest.target), Type: newest.kind.String(), Text: string(newest.text),
				Nofollow: newest.nofollow, Noindex: p.flags&noindex != 0, FirstSeen: oldest.time(), LastSeen: p.seen, IP: p.ip(),
			}
			if !yield(row, nil) {
				return
			}
		}
		if err := cmp.Or(ctx.Err(), x.err()); err != nil {
			yield(Row{}, err)
		}
	}
}

// distinct yields each link's newest sighting, and the stamp of its oldest.
func distinct(records iter.Seq[[]byte]) iter.Seq2[sighting, stamp] {
	return func(yield func(sighting, stamp) bool) {
		var newest, oldest sighting
		for record := range records {
			s := sightingOf(record)
			if !bytes.Equal(s.link, newest.link) {
				if newest.link != nil && !yield(newest, oldest.stamp) {
					return
				}
				newest = s
			}
			oldest = s
		}
		if newest.link != nil {
			yield(newest, oldest.stamp)
		}
	}
}

// page is the visit that last set a URL's links.
type page struct {
	visit
	seen time.Time // of that visit, or of a later one that found the page unchanged
}

func (p page) ip() string {
	if !p.addr.IsValid() {
		return ""
	}
	return p.addr.String()
}

func (x *Index) page(key []byte) page {
	for p := range x.pages(key) {
		return p
	}
	return page{}
}

// pages yields the pages whose keys start with prefix.
func (x *Index) pages(prefix []byte) iter.Seq[page] {
	return func(yield func(page) bool) {
		var newest visit
		found := false
		for record := range scan(x.segments, append([]byte{visits}, prefix...)) {
			v := visitOf(record)
			if v.flags&(setsLinks|unchanged) != 0 && !bytes.Equal(v.key, newest.key) {
				newest, found = v, false
			}
			if !found && v.flags&setsLinks != 0 {
				found = true
				if !yield(page{v, newest.stamp.time()}) {
					return
				}
			}
		}
	}
}
