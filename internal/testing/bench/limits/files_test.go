//go:build linux

package limits

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

func BenchmarkLimitsOnFiles(b *testing.B) {
	p, dir, size := newProgram(b), b.TempDir(), bench.Pick(64, 2048, 2048)
	repeated := func(filler string, mebibytes int) []byte { return bytes.Repeat(bomb("", filler, 1), mebibytes) }

	const response = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href=http://b.test/>"
	head, _, _ := strings.Cut(warctest.Record("response", home, ""), "Content-Length")
	head += fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(response)+size<<20, response)
	warc := p.write(dir, "large.warc.gz", warctest.Gzip(head), repeated("a", size), warctest.Gzip("\r\n\r\n", warctest.Page(home+"next", "<a href=/>")))

	p.write(dir, "many.graph", bytes.Repeat([]byte{0xff}, 1<<20))
	p.write(dir, "many.properties", []byte("graphclass=it.unimi.dsi.webgraph.BVGraph\nnodes=3000000000\narcs=0\n"))
	p.write(dir, "sparse-host-edges.txt.gz", warctest.Gzip("0\t2000000000\n"))
	p.write(dir, "long-host-ranks.txt.gz", repeated("1", size))

	for _, c := range []struct {
		name, want string
		args       []string
	}{
		{"a seed list that unpacks to 4 GiB", "more than 1 GiB", []string{"seeds", p.write(dir, "seeds.txt.gz", repeated("a.example.\r\n\r\n\r\n", 4096))}},
		{"a config of 64 MiB", "larger than 1 MiB", []string{"check", p.write(dir, "crawl.toml", bytes.Repeat([]byte("a=1\n"), 16<<20))}},
		{"a WARC record of 2 GiB", `"links": 2,`, []string{"graph", "build", "--json", "--out", filepath.Join(dir, "built"), warc}},
		{"a graph of 3 billion nodes", "nodes", []string{"graph", "rank", filepath.Join(dir, "many")}},
		{"one edge to node 2 billion", "ids should count from 0", []string{"graph", "rank", filepath.Join(dir, "sparse-host")}},
		{"a rank table with a line of 2 GiB", "longer than 64 KiB", []string{"host", "top", "--graph", filepath.Join(dir, "long-host")}},
	} {
		said, cost := p.run(c.args...)
		p.report(c.name, said, c.want, cost)
	}
}

func BenchmarkLimitsOnAPI(b *testing.B) {
	p, crawl := newProgram(b), newCrawl(b, home)
	crawl.Add("a.test", crawltest.Site{"/": crawltest.Page()})
	p.run("crawl", crawl.WriteConfig())

	server := p.capped(b.Context(), "serve", crawl.Config.Output, "--listen", "127.0.0.1:0")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n') // without an address the request fails
	address := strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:])
	answer, err := http.Post(address+"api/control", "application/json", io.MultiReader(strings.NewReader(`{"action":"add","targets":["`), letters{}))
	if err != nil {
		b.Fatal(err)
	}
	defer answer.Body.Close()
	said, _ := io.ReadAll(answer.Body) // what came is checked
	cost := bench.Cost{PeakMemory: bench.AnonymousMemory(server.Process.Pid)}
	_, _ = server.Process.Kill(), server.Wait()
	cost.CPU = server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	p.report("an API request without end", string(said), "16 MiB", cost)
}

type letters struct{}

func (letters) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("a"), len(p))), nil }
