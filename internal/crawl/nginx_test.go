//go:build linux

package crawl_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// nginxConfig serves three manuals, of which the last is linked only from deep in another. A file in
// faults/ makes a site fail. The chain is incomplete, so the crawler must fetch the intermediate.
const nginxConfig = `
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
	types { text/html html; }
	access_log access.log;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	map $host $manual {
		python.example /usr/share/doc/python3.11/html;
		postgres.example /usr/share/doc/postgresql-doc-15/html;
		sqlite.example /usr/share/doc/sqlite3;
	}
	map $host$uri $link { postgres.example/sql-commands.html "<https://sqlite.example/>; rel=next"; }
	server {
		listen unix:DIR/443 ssl;
		ssl_certificate leaf.pem; ssl_certificate_key leaf.key;
		root $manual;
		location / {
			add_header Link $link;
			if (-f DIR/faults/$host-503) { return 503; }
			if (-f DIR/faults/$host-ban) { return 403; }
			if (-f DIR/faults/$host-hang-up) { return 444; }
			if (-f DIR/faults/$host-challenge) { add_header x-amzn-waf-action challenge always; return 202; }
		}
	}
	server {
		listen unix:DIR/80;
		location = /intermediate.der { root DIR; }
		location / { return 444; }
	}
}`

// relay is the network between the crawler and nginx: ports 80 and 443 of some loopback addresses.
type relay struct {
	t     *testing.T
	dir   string
	addrs []netip.Addr

	mu   sync.Mutex
	open []io.Closer
}

func (r *relay) keep(closers ...io.Closer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.open = append(r.open, closers...)
}

func (r *relay) up() {
	for _, addr := range r.addrs {
		for _, port := range []string{"80", "443"} {
			listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", net.JoinHostPort(addr.String(), port))
			if err != nil {
				testkit.Need(r.t, "the use of port "+port+" on loopback", err.Error())
			}
			r.keep(listener)
			go r.serve(listener, filepath.Join(r.dir, port))
		}
	}
}

func (r *relay) serve(listener net.Listener, socket string) {
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // it ends when either side closes
		_ = to.Close()
	}
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := new(net.Dialer).DialContext(r.t.Context(), "unix", socket)
		if err != nil {
			_ = near.Close()
			continue
		}
		r.keep(near, far)
		go pump(near, far)
		go pump(far, near)
	}
}

func (r *relay) down() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, closer := range r.open {
		_ = closer.Close() // many have been already
	}
	r.open = nil
}

// writeChain writes a root, an intermediate and a leaf that names where the intermediate is published.
func writeChain(t *testing.T, dir string, names []string) {
	key := testkit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	files := map[string][]byte{"leaf.key": pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: testkit.Must(x509.MarshalECPrivateKey(key))})}
	var parent *x509.Certificate
	for _, name := range []string{"root", "intermediate", "leaf"} {
		c := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IsCA: name != "leaf", BasicConstraintsValid: true}
		switch name {
		case "root":
			parent = c
		case "leaf":
			c.DNSNames, c.IssuingCertificateURL = names, []string{"http://ca.example/intermediate.der"}
		}
		der := testkit.Must(x509.CreateCertificate(rand.Reader, c, parent, key.Public(), key))
		files[name+".der"], files[name+".pem"] = der, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
		parent = c
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never came: ", what)
		}
	}
}

func startNginx(t *testing.T, dir string) {
	path := filepath.Join(dir, "nginx.conf")
	if err := errors.Join(os.WriteFile(path, []byte(strings.ReplaceAll(nginxConfig, "DIR", dir)), 0o600), os.Mkdir(filepath.Join(dir, "faults"), 0o700)); err != nil {
		t.Fatal(err)
	}
	nginx := exec.CommandContext(t.Context(), testkit.Need(t, "/usr/sbin/nginx", "the nginx package"), "-p", dir, "-e", "error.log", "-c", path)
	nginx.Stderr = os.Stderr
	nginx.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() }) // the test's end has killed it
	await(t, "nginx", func() bool { _, err := os.Stat(filepath.Join(dir, "nginx.pid")); return err == nil })
}

func TestTheMainJobOutlastsFaultsOnNginx(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out real outages")
	}
	testkit.Need(t, "/usr/share/doc/python3.11/html/index.html", "python3.11-doc")
	testkit.Need(t, "/usr/share/doc/postgresql-doc-15/html/index.html", "postgresql-doc-15")
	testkit.Need(t, "/usr/share/doc/sqlite3/index.html", "sqlite3-doc")
	binary, dir := testkit.Binary(t), t.TempDir()
	names := []string{"python.example", "postgres.example", "sqlite.example", "ca.example"}
	writeChain(t, dir, names)
	startNginx(t, dir)

	// The name server knows these four, and denies the hundreds of real hosts that the manuals link to.
	calm, network := ct.New(t), &relay{t: t, dir: dir}
	for i, name := range names {
		network.addrs = append(network.addrs, netip.AddrFrom4([4]byte{127, 128 | byte(os.Getpid()>>8), byte(os.Getpid()), byte(1 + i)}))
		calm.Web.Add(name, simweb.Site{Addr: network.addrs[i]})
	}
	t.Cleanup(network.down)
	network.up()
	mirror := mirrortest.New(t)
	mirror.Publish(simweb.ReleaseID, "host", mirrortest.NewGraph("example.python", "example.postgres", "org.python.www", "org.postgresql.www"))
	release := filepath.Join(mirror.Dir, "projects", "hyperlinkgraph", simweb.ReleaseID, "host")

	c := &calm.Config
	c.Seeds.CommonCrawl = config.DefaultCommonCrawl()
	c.Seeds.CommonCrawl.Release, c.Seeds.CommonCrawl.Top = release, 2
	c.Scope.MaxHops = 2
	c.Scope.Include = []string{`^https?://[a-z0-9.-]+\.(example|org|com|net)/`} // and so no address or port that the manuals give as an example
	c.Scope.Exclude = []string{`python\.example/(contents|genindex|py-modindex|whatsnew/|c-api/|library/[a-o])`, `postgres\.example/(bookindex|[c-r]|spi|sql-[a-z]+[^s]\.|[t-z])`}
	c.Network.DNSServers, c.Network.CAFile = []string{testkit.Must(calm.Web.ListenDNS(t.Context()))}, filepath.Join(dir, "root.pem")
	c.Politeness.HostDelay.Duration, c.Politeness.IPDelay.Duration, c.Politeness.LatencyFactor = 5*time.Millisecond, 0, 0
	stormy := *calm
	stormy.Config.Output += "-stormy"

	var log bytes.Buffer
	start := func(args ...string) (wait func() []byte) {
		var out bytes.Buffer
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Stdout, command.Stderr, command.Env = &out, &log, append(os.Environ(), "XDG_CACHE_HOME="+dir)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		return func() []byte {
			if err := command.Wait(); err != nil {
				t.Fatalf("%q: %v\n%s%s", args, err, &log, &out)
			}
			return out.Bytes()
		}
	}
	statusOf := func(output []byte) (status api.Status) {
		if err := json.Unmarshal(output, &status); err != nil {
			t.Fatal(err)
		}
		return status
	}
	want := statusOf(start("crawl", "--json", calm.WriteConfig())())
	if want.State != api.Finished || want.Pages < 200 || want.Hosts != 3 || want.FailedBy["no-such-host"] < 10 {
		t.Fatalf("the undisturbed run: %+v\n%s", want, &log)
	}

	// Each fault begins by the crawl's progress, and ends when it has been felt, so the machine's speed decides nothing.
	served := func(status string) int {
		return bytes.Count(testkit.Must(os.ReadFile(filepath.Join(dir, "access.log"))), []byte(`" `+status+` `))
	}
	base := served("200")
	reach := func(pages int) {
		await(t, fmt.Sprint(pages, " pages"), func() bool { return served("200")-base >= pages })
	}
	waitsFor := func(cause string) {
		await(t, "an outage of the "+cause, func() bool {
			overview, err := api.NewClient(stormy.Dir()).Overview(t.Context())
			return err == nil && overview.Outage != nil && overview.Outage.Cause == cause
		})
	}
	fail := func(flag, status string, requests int) (mendWhenFelt func()) {
		path, before := filepath.Join(dir, "faults", flag), served(status)
		testkit.Must(0, os.WriteFile(path, nil, 0o600))
		return func() {
			await(t, flag, func() bool { return served(status)-before >= requests })
			testkit.Must(0, os.Remove(path))
		}
	}
	stormy.Config.Politeness.HostDelay.Duration = 400 * time.Millisecond // so that the manuals outlast the faults
	wait := start("crawl", "--json", stormy.WriteConfig())
	reach(4)
	calm.Web.Fail(simweb.Everywhere, simweb.ServFail, 0, time.Hour)
	waitsFor("resolver")
	calm.Web.Mend()
	network.down()
	waitsFor("network")
	overloaded, challenged := fail("postgres.example-503", "503", 2), fail("python.example-challenge", "202", 2)
	network.up()
	overloaded()
	hungUp := fail("postgres.example-hang-up", "444", 2)
	challenged()
	banned := fail("python.example-ban", "403", 6)
	hungUp()
	banned()
	_, _ = api.NewClient(stormy.Dir()).Control(t.Context(), api.Command{Action: "stop"}) // it fails if the run has ended, parked
	wait()
	stormy.Config.Politeness = calm.Config.Politeness
	got := statusOf(start("crawl", "--json", stormy.WriteConfig())())

	if got.State != api.Finished || got.Failures["challenge"] == 0 || got.Failures["forbidden"] == 0 {
		t.Errorf("the disturbed run: %+v\n%s", got, &log)
	}
	if diff := cmp.Diff(harvestOf(calm, want), harvestOf(&stormy, got)); diff != "" {
		t.Errorf("-undisturbed +disturbed:\n%s", diff)
	}
	compare := func(c *ct.Crawl) string {
		return strings.ReplaceAll(string(start("compare", "--json", c.Config.Output, release)()), filepath.Base(c.Config.Output), "out")
	}
	if diff := cmp.Diff(compare(calm), compare(&stormy)); diff != "" {
		t.Errorf("compare (-undisturbed +disturbed):\n%s", diff)
	}
	start("verify", stormy.Config.Output)()
	start("audit", stormy.Config.Output)()
	t.Logf("%d pages and %d edges; the faults took %d more requests", got.Pages, strings.Count(stormy.Graph("host-edges"), "\n"), got.Requests-want.Requests)
}
