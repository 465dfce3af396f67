package crawltest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Crawl is a web and a config that crawls it into a temporary folder.
type Crawl struct {
	Web     *simweb.Web
	Config  config.Config
	Options crawl.Options

	tb testing.TB
}

// New returns an empty web and the default config, with these seeds.
func New(tb testing.TB, seeds ...string) *Crawl {
	tb.Helper()
	c := &Crawl{Web: simweb.New(), Config: config.Default(), tb: tb}
	dir := tb.TempDir()
	tb.Cleanup(c.Web.Close)
	c.Config.Output = filepath.Join(dir, "out")
	c.Config.Identity.Contact = "https://example.org/crawler"
	c.Config.Seeds.URLs = seeds
	c.Config.Network.AllowPrivate = true
	c.Config.Network.CAFile = filepath.Join(dir, "root.pem")
	c.must(os.WriteFile(c.Config.Network.CAFile, c.Web.RootPEM(), 0o666))
	c.Options = crawl.Options{Dial: c.Web.Dial, Lookup: c.Web.Lookup}
	return c
}

// Dir returns the crawl folder.
func (c *Crawl) Dir() folder.Dir { return folder.Dir(c.Config.Output) }

// Run starts or resumes the crawl, which must succeed.
func (c *Crawl) Run() api.Status {
	c.tb.Helper()
	status, err := crawl.Run(c.tb.Context(), c.Config, c.Options)
	c.must(err)
	return status
}

// CutPowerAfter runs the crawl, and leaves its folder as it stood after so long, with
// nothing sealed or committed on the way out. It needs the virtual clock.
func (c *Crawl) CutPowerAfter(d time.Duration) {
	c.tb.Helper()
	ctx, cancel := context.WithCancel(c.tb.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := crawl.Run(ctx, c.Config, c.Options)
		ended <- err
	}()
	time.Sleep(d)
	synctest.Wait()
	image := c.Config.Output + ".image"
	err := os.CopyFS(image, os.DirFS(c.Config.Output))
	cancel()
	c.must(errors.Join(err, <-ended, os.RemoveAll(c.Config.Output), os.Rename(image, c.Config.Output)))
}

// Listen serves the web on loopback, for the real binary, and points the config there.
func (c *Crawl) Listen() {
	c.tb.Helper()
	c.must(c.Web.Listen(c.tb.Context(), filepath.Dir(c.Config.Network.CAFile), &c.Config.Network))
	c.Options.Dial, c.Options.Lookup = nil, nil
}

// WriteConfig writes the config beside the crawl folder, and returns its path.
func (c *Crawl) WriteConfig() string {
	c.tb.Helper()
	text, err := toml.Marshal(c.Config)
	c.must(err)
	path := c.Config.Output + ".toml"
	c.must(os.WriteFile(path, text, 0o666))
	return path
}

// Visits returns the visits in the journal, in order.
func (c *Crawl) Visits() (visits []*journal.Visit) {
	c.tb.Helper()
	file, err := journal.Open(c.Dir().Journal())
	c.must(err)
	defer file.Close()
	for e, err := range file.From(0) {
		c.must(err)
		if e.Visit != nil {
			visits = append(visits, e.Visit)
		}
	}
	return visits
}

func (c *Crawl) must(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}
