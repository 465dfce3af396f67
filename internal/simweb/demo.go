package simweb

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/atomicfile"
)

const demoConfig = `# A crawl of the simulated web. The [network] table leads there, and changes each time it starts.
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
proxy = %q
dns_servers = [%q]
ca_file = %q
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
	if err := w.Listen(ctx, dir, &network); err != nil {
		return "", err
	}
	for name, file := range model.Release() {
		if err := atomicfile.WriteBytes(filepath.Join(dir, "mirror", name), file.Data); err != nil {
			return "", err
		}
	}
	path := filepath.Join(dir, "crawl.toml")
	return path, atomicfile.WriteBytes(path, fmt.Appendf(nil, demoConfig, network.Proxy, network.DNSServers[0], rootFile))
}
