//go:build linux

package hosts_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

const (
	releaseID    = "cc-main-2026-gen-era-ted"
	crawlID      = "CC-MAIN-2026-30"
	parts        = 8
	edgesPerHost = 4
	capturedOne  = 8 // in this many hosts, twice
)

// generated is a release whose every line follows from its number of hosts.
type generated struct {
	dir   string
	hosts int
}

// name appends a reversed name. Names ascend with ids, and two in five start with www.
func (g generated) name(b []byte, id int) []byte {
	tlds := [...]string{"com", "com", "com", "com", "de", "net", "org", "uk.co"}
	b = append(append(b, tlds[id*len(tlds)/g.hosts]...), '.')
	for unit, n := 26*26*26*26*26, id*(26*26*26*26*26*26/g.hosts); unit > 0; unit /= 26 {
		b = append(b, 'a'+byte(n/unit%26))
	}
	hash := uint64(id) * 0x9e3779b97f4a7c15 >> 40
	b = strconv.AppendUint(b, hash, 36)
	switch hash % 5 {
	case 0, 1:
		return append(b, ".www"...)
	case 2:
		return append(b, '.', 'a'+byte(hash%26), 'x')
	}
	return b
}

func generate(b *testing.B, hosts int) generated {
	g := generated{b.TempDir(), hosts}
	dir := "projects/hyperlinkgraph/" + releaseID + "/host/"
	number := func(line []byte, n int) []byte { return append(strconv.AppendInt(line, int64(n), 10), '\t') }
	random := rand.New(rand.NewPCG(1, 2))
	errs := []error{
		atomicfile.WriteBytes(filepath.Join(g.dir, "graphinfo.json"), fmt.Appendf(nil, `[{"id":%q,"crawls":[%q]}]`, releaseID, crawlID)),
		g.lines(dir+releaseID+"-host-ranks.txt.gz", hosts, func(line []byte, i int) []byte {
			// Multiplying by a prime scatters the ids and the PageRank places, and repeats none.
			line = append(strconv.AppendFloat(number(line, i+1), 3e7/(1+float64(i)/1e6), 'E', -1, 32), '\t')
			line = append(strconv.AppendFloat(number(line, i*7919%hosts+1), 0.01/float64(i*7919%hosts+1), 'E', -1, 64), '\t')
			return g.name(line, i*15485863%hosts)
		}),
	}
	lists := map[string][]string{}
	each := hosts / parts
	for part := range parts {
		vertices, edges := fmt.Sprintf("%svertices/part-%05d.txt.gz", dir, part), fmt.Sprintf("%sedges/part-%05d.txt.gz", dir, part)
		index := fmt.Sprintf("cc-index/table/cc-main/warc/crawl=%s/subset=warc/part-%05d.parquet", crawlID, part)
		for list, path := range map[string]string{dir + releaseID + "-host-vertices": vertices, dir + releaseID + "-host-edges": edges, "crawl-data/" + crawlID + "/cc-index-table": index} {
			lists[list] = append(lists[list], path)
		}
		errs = append(errs,
			g.lines(vertices, each, func(line []byte, i int) []byte { return g.name(number(line, part*each+i), part*each+i) }),
			g.lines(edges, each*edgesPerHost, func(line []byte, i int) []byte {
				return strconv.AppendInt(number(line, i*parts/edgesPerHost), random.Int64N(int64(hosts)), 10)
			}),
			g.index(index, part*each, (part+1)*each))
	}
	for list, paths := range lists {
		errs = append(errs, g.lines(list+".paths.gz", len(paths), func(line []byte, i int) []byte { return append(line, paths[i]...) }))
	}
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
	return g
}

func (g generated) lines(path string, count int, fill func(line []byte, i int) []byte) error {
	return atomicfile.Write(filepath.Join(g.dir, path), func(w io.Writer) error {
		compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // a valid level
		out := bufio.NewWriterSize(compressed, 1<<20)
		for i := range count {
			_, _ = out.Write(append(fill(out.AvailableBuffer(), i), '\n')) // Flush reports errors
		}
		return errors.Join(out.Flush(), compressed.Close())
	})
}

func (g generated) index(path string, from, to int) error {
	type capture struct {
		Host      string    `parquet:"url_host_name"`
		Time      time.Time `parquet:"fetch_time,timestamp(millisecond)"`
		Status    int32     `parquet:"fetch_status"`
		MIME      string    `parquet:"content_mime_detected,dict"`
		Languages string    `parquet:"content_languages,dict"`
		Length    int32     `parquet:"warc_record_length"`
	}
	var captures []capture
	for id := from; id < to; id += capturedOne {
		c := capture{release.Reverse(string(g.name(nil, id))), time.Unix(1.78e9+int64(id), 0), 200, "text/html", "eng,deu", int32(id % 50_000)}
		captures = append(captures, c, c)
	}
	return atomicfile.Write(filepath.Join(g.dir, path), func(w io.Writer) error {
		return parquet.Write(w, captures, parquet.MaxRowsPerRowGroup(100_000), parquet.Compression(&parquet.Snappy))
	})
}
