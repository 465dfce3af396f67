// Package natstest runs real NATS servers on loopback, for tests and benchmarks. The
// server is a tool of this module, so nothing need be installed.
package natstest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Cluster is servers with JetStream, set up as docs/cluster.md asks.
type Cluster struct {
	URL   string // of them all, as cluster.nats takes it
	Nodes []*Node
}

// Node is one server.
type Node struct {
	Name, Address string
	process       *exec.Cmd
}

// Start starts so many servers, with more lines for the config of each. It returns once
// they accept connections; they may not have a leader yet.
func Start(tb testing.TB, servers int, more string) *Cluster {
	tb.Helper()
	return start(tb, servers, "", more)
}

// StartDomain starts one server whose JetStream has a domain, as a hub's or a leaf node's does.
func StartDomain(tb testing.TB, domain, more string) *Cluster {
	tb.Helper()
	return start(tb, 1, domain, more)
}

func start(tb testing.TB, servers int, domain, more string) *Cluster {
	tb.Helper()
	build := exec.CommandContext(tb.Context(), "go", "tool", "-n", "nats-server")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as the binary is built, with which it shares packages
	program, err := build.Output()
	if err != nil {
		tb.Fatalf("building nats-server: %v", err)
	}
	c := new(Cluster)
	dir := tb.TempDir()
	addresses := freeAddresses(tb, 2*servers)
	routes := "nats://" + strings.Join(addresses[servers:], ", nats://")
	for i := range servers {
		n := &Node{Name: fmt.Sprint(domain, "node", i), Address: addresses[i]}
		config := fmt.Sprintf("server_name: %s\nlisten: %q\njetstream { store_dir: %q, sync_interval: always, domain: %q }\n%s\n", n.Name, n.Address, filepath.Join(dir, n.Name), domain, more)
		if servers > 1 {
			config += fmt.Sprintf("cluster { name: test, listen: %q, routes: [%s] }\n", addresses[servers+i], routes)
		}
		path := filepath.Join(dir, n.Name+".conf")
		if err := os.WriteFile(path, []byte(config), 0o666); err != nil {
			tb.Fatal(err)
		}
		n.process = exec.CommandContext(tb.Context(), strings.TrimSpace(string(program)), "-c", path)
		if err := n.process.Start(); err != nil {
			tb.Fatal(err)
		}
		tb.Cleanup(func() { n.Kill() })
		c.Nodes = append(c.Nodes, n)
	}
	c.URL = "nats://" + strings.Join(addresses[:servers], ",nats://")
	for _, n := range c.Nodes {
		n.await(tb)
	}
	return c
}

func freeAddresses(tb testing.TB, n int) (addresses []string) {
	for range n {
		listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			tb.Fatal(err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func (n *Node) await(tb testing.TB) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", n.Address); err == nil {
			_ = conn.Close()
			return
		}
	}
	tb.Fatalf("%s did not start", n.Name)
}

// PID returns the server's process id.
func (n *Node) PID() int { return n.process.Process.Pid }

// Kill ends a server without warning.
func (n *Node) Kill() {
	_ = n.process.Process.Kill() // it may be dead already
	_ = n.process.Wait()
}

// Stream returns the state of one of a crawl's streams.
func (c *Cluster) Stream(tb testing.TB, crawl, kind string) *jetstream.StreamInfo {
	tb.Helper()
	conn, err := nats.Connect(c.URL)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		tb.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(tb.Context(), time.Minute)
	defer cancel()
	stream, err := js.Stream(ctx, "sidecrawl_"+crawl+"_"+kind)
	if err != nil {
		tb.Fatal(err)
	}
	return stream.CachedInfo()
}
