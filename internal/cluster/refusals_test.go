//go:build unix

package cluster_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
)

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	servers := natstest.Start(t, 1, "")
	f := newFleet(t, servers)
	f.Config.Cluster.Lease.Duration = 4 * time.Second
	f.hold()
	first := f.start(1)[0]
	f.await("its start", func() bool { return len(f.Web.Requests()) > 0 })

	for want, change := range map[string]func(*worker){
		"scope.max_hops: 3 here, 20 there":   func(w *worker) { w.Config.Scope.MaxHops = 3 },
		"politeness.host_delay: '0s' here":   func(w *worker) { w.Config.Politeness.HostDelay.Duration = 0 },
		"the seeds: ":                        func(w *worker) { w.Config.Seeds.URLs = []string{"http://other.test/"} },
		"cannot change:\n  cluster.shards: ": func(w *worker) { w.Config.Cluster.Shards = 5 },
		"cannot change:\n  cluster.regions":  func(w *worker) { w.Config.Cluster.Regions = map[string][]string{"eu": {"de"}} },
	} {
		w := f.add()
		change(w)
		w.start("crawl").wantExit(2, want)
	}
	f.add().start("refresh", "--all").wantExit(2, "the command: refresh --all here, crawl there")

	copied := f.add()
	if err := os.CopyFS(copied.Config.Output, withoutSockets{os.DirFS(first.Config.Output)}); err != nil {
		t.Fatal(err)
	}
	copied.start("crawl").wantExit(1, "from a copy of this folder")

	// Without NATS a worker stops fetching, and can still be stopped.
	servers.Nodes[0].Kill()
	first.signal(os.Interrupt)
	f.wantEnd(api.Stopped, first)
	first.start("crawl").wantExit(1, "connecting to cluster.nats")
	first.Config.Cluster.NATS = natstest.Start(t, 1, "").URL
	first.start("crawl").wantExit(1, "belongs to another cluster")
	first.Config.Cluster = nil
	first.start("crawl").wantExit(2, "has no [cluster] table")
}

// withoutSockets hides what cannot be copied.
type withoutSockets struct{ fs.FS }

func (f withoutSockets) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Type()&fs.ModeSocket != 0 }), err
}

func TestCredentialsAreUsedAndNeverShown(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		return filepath.Join(dir, must(name, os.WriteFile(filepath.Join(dir, name), content, 0o600)))
	}
	crawl := func(t *testing.T, f *fleet, secret string) {
		f.Add("a.test", ct.Site{"/": ct.Page()})
		w := f.start(1)[0]
		f.wantEnd(api.Finished, w)
		shown := w.Files("*", "*/*")
		shown["log"], shown["summary"] = w.log.String(), w.stdout.String()
		for name, content := range shown {
			if strings.Contains(content, secret) {
				t.Errorf("the secret is in %s", name)
			}
		}
	}

	t.Run("a password, over TLS with a client certificate", func(t *testing.T) {
		key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
		certFile := write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}))
		keyFile := write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
		servers := natstest.Start(t, 1, fmt.Sprintf("authorization { user: crawler, password: opensesame }\ntls { cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true }", certFile, keyFile))
		f := newFleet(t, servers, "http://a.test/")
		c := f.Config.Cluster
		c.NATS, c.CAFile, c.CertFile, c.KeyFile = "tls://crawler:wrongsesame@"+servers.Nodes[0].Address, certFile, certFile, keyFile
		wrong := f.start(1)[0]
		wrong.wantExit(1, "Authorization Violation")
		if strings.Contains(wrong.log.String(), "sesame") {
			t.Errorf("the password is in the log: %s", &wrong.log)
		}
		c.NATS, c.CAFile = strings.Replace(c.NATS, "wrong", "open", 1), ""
		f.start(1)[0].wantExit(1, "certificate")
		c.CAFile = certFile
		crawl(t, f, "sesame")
	})

	t.Run("a credentials file", func(t *testing.T) {
		operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
		accountClaims := jwt.NewAccountClaims(must(account.PublicKey()))
		accountClaims.Limits.DiskStorage, accountClaims.Limits.Streams = -1, -1
		servers := natstest.Start(t, 1, fmt.Sprintf("operator: %s\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %s, %s: %s }",
			must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator)),
			must(system.PublicKey()), must(jwt.NewAccountClaims(must(system.PublicKey())).Encode(operator)),
			accountClaims.Subject, must(accountClaims.Encode(operator))))
		f := newFleet(t, servers, "http://a.test/")
		f.start(1)[0].wantExit(1, "Authorization Violation")
		f.Config.Cluster.Credentials = write("user.creds", must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed()))))
		crawl(t, f, string(must(user.Seed())))
	})
}

// must is for calls that fail only if the machine does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
