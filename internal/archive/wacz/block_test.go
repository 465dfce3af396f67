package wacz

import (
	"archive/zip"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Every payload of b.example was first stored under a.example, and so is every 304's original.
func TestABlockedSiteIsLeftOutAndItsCopiesStayWhole(t *testing.T) {
	dir := folder.Dir(filepath.Join(t.TempDir(), "out"))
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/", "https://a.example/zipped")
		c.Web.Handle("a.example", site)
		c.Web.Handle("b.example", site)
		c.Config.Output = string(dir)
		c.Config.Scope.MaxHops = 0
		c.Run()
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://b.example/", "https://b.example/zipped")
		c.Run()
		time.Sleep(60 * 24 * time.Hour)
		c.Options.Refresh = &crawl.Refresh{}
		c.Run()
	})
	whole := pack(t, dir)
	isBlocked := func(u parser.URL, _ netip.Addr) bool { return u.Host() == "a.example" }
	s, err := Pack(t.Context(), dir, whole.Path, Options{IsBlocked: isBlocked})
	if err != nil {
		t.Fatal(err)
	}
	checkPackage(t, s.Path)
	if s.Blocked != whole.Captures/2 || s.Captures != whole.Captures/2 || s.Revisits != 2 || s.BlockedBytes == 0 {
		t.Errorf("of %+v, packed %+v", whole, s)
	}

	unpacked := folder.Dir(t.TempDir())
	z := testkit.Must(zip.OpenReader(s.Path))
	defer z.Close()
	testkit.Must(0, os.CopyFS(unpacked.WARC(), testkit.Must(fs.Sub(z, "archive"))))
	bodies := map[parser.URL]string{}
	for _, name := range testkit.Must(archive.Files(unpacked.WARC())) {
		for record, err := range archive.Records(unpacked.WARC(), name, 0) {
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(record.Header.String(), "a.example") {
				t.Errorf("a record names the blocked site:\n%s", record.Header)
			}
			if record.Type() == "response" {
				answer := testkit.Must(record.Answer(name))
				page := archive.Page{Header: answer.Response.Header, Payload: answer.Response.Payload}
				bodies[record.URL()] = string(testkit.Must(page.Body())) + answer.Response.Truncated
			}
		}
	}
	if bodies["https://b.example/"] != home || bodies["https://b.example/zipped"] != zipped {
		t.Errorf("the copies hold %q", bodies)
	}
}
