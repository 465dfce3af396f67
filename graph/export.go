package graph

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/release"
)

// Export writes the host and domain graphs of the crawl in dir to its graph folder,
// in Common Crawl's layout.
func Export(dir string) error {
	file, err := journal.Open(folder.Dir(dir).Journal())
	if err != nil {
		return err
	}
	defer file.Close()
	hosts := named{}
	for e, err := range file.From(0) {
		if err != nil {
			return err
		}
		if v := e.Visit; v != nil && v.Rule == "" {
			hosts.add(v.URL.Host(), v.URL.Host())
			for _, link := range v.Links {
				hosts.add(v.URL.Host(), link.URL.Host())
			}
		}
	}
	domains, members := named{}, map[string]int{}
	for from, targets := range hosts {
		domain := release.DomainOf(from)
		members[domain]++
		domains.add(domain, domain)
		for to := range targets {
			domains.add(domain, release.DomainOf(to))
		}
	}
	out := folder.Dir(dir).Graph()
	return errors.Join(hosts.write(filepath.Join(out, "host"), nil), domains.write(filepath.Join(out, "domain"), members))
}

// named maps each node to the nodes that it links to.
type named map[string]map[string]bool

func (g named) add(from, to string) {
	for _, name := range []string{from, to} {
		if g[name] == nil {
			g[name] = map[string]bool{}
		}
	}
	if from != to {
		g[from][to] = true
	}
}

func (g named) write(prefix string, members map[string]int) error {
	var names []string
	for name := range g {
		names = append(names, release.Reverse(name))
	}
	slices.Sort(names)
	return errors.Join(writeGzip(prefix+"-vertices.txt.gz", func(w io.Writer) {
		for id, name := range names {
			if members == nil {
				fmt.Fprintf(w, "%d\t%s\n", id, name)
			} else {
				fmt.Fprintf(w, "%d\t%s\t%d\n", id, name, members[release.Reverse(name)])
			}
		}
	}), writeGzip(prefix+"-edges.txt.gz", func(w io.Writer) {
		for from, name := range names {
			var targets []int
			for target := range maps.Keys(g[release.Reverse(name)]) {
				to, _ := slices.BinarySearch(names, release.Reverse(target))
				targets = append(targets, to)
			}
			for _, to := range slices.Sorted(slices.Values(targets)) {
				fmt.Fprintf(w, "%d\t%d\n", from, to)
			}
		}
	}))
}

func writeGzip(path string, fill func(io.Writer)) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		compressed := gzip.NewWriter(w)
		fill(compressed)
		return compressed.Close()
	})
}
