package ccindex

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// filter holds the wanted hosts; nil wants all. For each it has the values that its
// rows must have in keyColumns, or "" where that is not certain.
type filter map[string]key

type key [4]string

// keyColumns follow from the host name alone, so their bounds can rule a row group out
// whatever order the file is in. The last is the tightest, but older crawls lack it.
func keyColumns() key {
	return key{hostColumn, "url_host_tld", "url_host_2nd_last_part", "url_host_name_reversed"}
}

func newFilter(hosts []string) filter {
	if hosts == nil {
		return nil
	}
	wanted := make(filter, len(hosts))
	for _, host := range hosts {
		wanted[host] = key{host}
		if !release.IsAddress(host) && strings.Contains(host, ".") {
			reversed := release.Reverse(host)
			labels := strings.SplitN(reversed, ".", 3)
			wanted[host] = key{host, labels[0], labels[1], reversed}
		}
	}
	return wanted
}

func (f filter) wants(host []byte) bool {
	_, ok := f[string(host)]
	return ok || f == nil
}

// groups returns the row groups that may hold a wanted host.
func (f *file) groups(wanted filter) []parquet.RowGroup {
	return slices.DeleteFunc(slices.Clone(f.parquet.RowGroups()), func(group parquet.RowGroup) bool {
		return group.NumRows() == 0 || wanted != nil && !f.mayHold(group, wanted)
	})
}

func (f *file) mayHold(group parquet.RowGroup, wanted filter) bool {
	var least, most key // "" where the writer gave no bounds
	for i, name := range keyColumns() {
		if chunk := f.chunk(group, name); chunk != nil {
			if low, high, ok := chunk.Bounds(); ok {
				least[i], most[i] = low.String(), high.String()
			}
		}
	}
	for _, k := range wanted {
		isWithin := true
		for i, value := range k {
			isWithin = isWithin && (value == "" || most[i] == "" || least[i] <= value && value <= most[i])
		}
		if isWithin {
			return true
		}
	}
	return false
}
