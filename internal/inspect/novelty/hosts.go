package novelty

import (
	"maps"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
)

// HostRow is a row of the table by host.
type HostRow struct {
	Host      string `json:"host" parquet:"host"` // with its port, if it has one
	IsNew     bool   `json:"host_is_new" parquet:"host_is_new"`
	New       int64  `json:"new_pages" parquet:"new_pages"`
	Known     int64  `json:"known_pages" parquet:"known_pages"`
	Forbidden int64  `json:"new_forbidden_to_ccbot" parquet:"new_forbidden_to_ccbot"`
}

// hostTally sums up pages that come in the order of their keys, in which a host's are
// mixed with those of its www. variants.
type hostTally struct {
	finished func(HostRow) error
	key      urlindex.Key
	variants map[string]HostRow
}

func (t *hostTally) add(p page) error {
	if p.key.Host() != t.key {
		if err := t.flush(); err != nil {
			return err
		}
		t.key = p.key.Host()
		t.variants = map[string]HostRow{}
	}
	row := t.variants[p.url.Authority()]
	row.Host = p.url.Authority()
	row.IsNew = p.isHostNew
	if p.isNew() {
		row.New++
	} else {
		row.Known++
	}
	if p.isForbidden {
		row.Forbidden++
	}
	t.variants[row.Host] = row
	return nil
}

func (t *hostTally) flush() error {
	for _, host := range slices.Sorted(maps.Keys(t.variants)) {
		if err := t.finished(t.variants[host]); err != nil {
			return err
		}
	}
	return nil
}
