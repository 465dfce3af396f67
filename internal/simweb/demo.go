package simweb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
)

const demoConfig = `# A crawl of the simulated web. Edit it freely, except that proxy and dns_servers
# lead there, and are set again each time it starts.
output = "."

[identity]
contact = "https://example.org/crawler"

[seeds.commoncrawl]
release = "latest"
mirror = "mirror"
top = 10

[scope]
max_hops = 3

[politeness] # brisk, because these servers are our own
host_delay = "50ms"
ip_delay = "10ms"

[network]
allow_private = true
proxy = ""
dns_servers = []
ca_file = "` + rootFile + `"
`

// StartDemo serves the demo's web on loopback. In dir it writes a mirror with a release
// of that web, and a config that crawls it into dir, whose path it returns.
func (w *Web) StartDemo(ctx context.Context, dir string) (string, error) {
	var network config.Network
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(dir, rootFile)); err != nil {
			return "", fmt.Errorf("%s holds files that are not a demo's; name another folder with --out", dir)
		}
	}
	model := w.Generate(Spec{Seed: 1, Hosts: 60, PagesPerHost: 30, Slowest: 30 * time.Millisecond, Faults: true})
	w.Add(model.Hosts[0], Site{Handler: withExtras(model, w.addFindings(model))})
	if err := w.Listen(ctx, dir, &network); err != nil {
		return "", err
	}
	for name, file := range model.Release() {
		if err := atomicfile.WriteBytes(filepath.Join(dir, "mirror", name), file.Data); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, "crawl.toml")
	return path, pointConfig(path, network)
}

// pointConfig writes the demo's config or, keeping its user's edits, leads it to network.
func pointConfig(path string, network config.Network) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(demoConfig)
	} else if err != nil {
		return err
	}
	for key, value := range map[string]string{"proxy": strconv.Quote(network.Proxy), "dns_servers": fmt.Sprintf("%q", network.DNSServers)} {
		line := regexp.MustCompile(`(?m)^[ \t]*` + key + `[ \t]*=[^\r\n]*`)
		if !line.Match(text) {
			return fmt.Errorf("%s has lost network.%s, which keeps the crawl on this machine; delete the file to have it written again", path, key)
		}
		text = line.ReplaceAllLiteral(text, []byte(key+" = "+value))
	}
	return atomicfile.WriteBytes(path, text)
}

// withExtras adds markup to the home page. It also adds an item to a news page
// each time it is asked for again, so that a refresh finds changes.
func withExtras(m *Model, onHome string) http.HandlerFunc {
	var mu sync.Mutex
	asked := map[string]int{}
	return func(w http.ResponseWriter, r *http.Request) {
		m.ServeHTTP(w, r)
		if r.URL.Path == "/" {
			fmt.Fprint(w, onHome)
		}
		if !strings.HasPrefix(r.URL.Path, "/news/") {
			return
		}
		mu.Lock()
		items := asked[r.URL.Path]
		asked[r.URL.Path]++
		mu.Unlock()
		for item := range items {
			fmt.Fprintf(w, "\n<p>%s", Words(Random(fmt.Sprint(r.URL.Path, item)), 60))
		}
	}
}
