package crawl_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestRecordsHoldTheBytesSent(t *testing.T) {
	const link = "<a href=/next>next</a>"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if _, err := io.WriteString(w, link); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	const head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
	for _, test := range []struct{ name, sent, payload string }{
		{"by length", head + "Content-Length: 22\r\n\r\n" + link, link},
		{"until closed", "HTTP/1.0 200\r\ncontent-type:text/html\r\n\r\n" + link, link},
		{"chunked", head + "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\n<a\r\n14\r\n" + link[2:] + "\r\n0\r\nTrailer: z\r\n\r\n", link},
		{"gzip", head + "Content-Encoding: gzip\r\n\r\n" + zipped.String(), zipped.String()},
		{"a header line without a colon", head + "no colon here\r\nContent-Length: 22\r\n\r\n" + link, link},
		{"bare line feeds", "HTTP/1.1 200 OK\nContent-Type: text/html\n\n" + link, link},
		{"a body that starts with blank lines", head + "\r\n\r\n\r\n\x00\xff" + link, "\r\n\r\n\x00\xff" + link},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Web.Add("a.test", simweb.Site{Addr: netip.MustParseAddr("127.9.9.9"), Handler: ct.Site{"/": simweb.Raw(test.sent)}})
			c.Run()
			c.WantRequested("https://a.test/", "https://a.test/next")
			c.WantSound()

			record, sum := c.Records("response")["https://a.test/"][0], sha1.Sum([]byte(test.payload))
			if string(record.Block) != test.sent {
				t.Errorf("stored %q", record.Block)
			}
			for name, want := range map[string]string{
				"WARC-Payload-Digest": "sha1:" + base32.StdEncoding.EncodeToString(sum[:]), "WARC-IP-Address": "127.9.9.9", "WARC-Truncated": "",
			} {
				if got := record.Header.Get(name); got != want {
					t.Errorf("%s is %q, want %q", name, got, want)
				}
			}
			stored, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(c.Records("request")["https://a.test/"][0].Block)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.Web.Requests()[1].Header, stored.Header); diff != "" {
				t.Errorf("request headers (-seen +stored):\n%s", diff)
			}
		})
	}
}

func TestBodiesWithoutEndAreCutAndFlagged(t *testing.T) {
	endless := func(piece string, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			ct.Page("/next")(w, r)
			for out := http.NewResponseController(w); out.Flush() == nil && r.Context().Err() == nil; {
				select {
				case <-time.After(pause):
					fmt.Fprint(w, piece)
				case <-r.Context().Done():
				}
			}
		}
	}
	for reason, home := range map[string]http.HandlerFunc{"length": endless(strings.Repeat("x ", 4096), 0), "time": endless("x", time.Second)} {
		ct.Case(t, reason, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Config.Network.MaxBody = 100_000
			c.Add("a.test", ct.Site{"/": home})
			c.Run()
			c.WantRequested(ct.URLs("https://a.test", map[string]string{"length": "/ /next", "time": "/ / /next"}[reason])...)
			c.WantSound()
			record := c.Records("response")["https://a.test/"][0]
			if got := record.Header.Get("WARC-Truncated"); got != reason || len(record.Block) > 101_000 {
				t.Errorf("%d bytes, truncated by %q", len(record.Block), got)
			}
			if r := c.Web.Requests()[1]; r.End.Sub(r.Start) > c.Config.Network.Timeout.Duration+time.Second {
				t.Errorf("the answer went on for %v", r.End.Sub(r.Start))
			}
		})
	}
}

func TestABrokenBodyIsAskedForAgain(t *testing.T) {
	broken := simweb.Raw("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 999\r\n\r\n<a href=/first>x</a>")
	for _, test := range []struct {
		name string
		then http.HandlerFunc
		want string
	}{
		{"and comes whole", ct.Page("/first", "/second"), "/ / /first /second"},
		{"and stays broken", broken, "/ / /first"},
		{"and never comes again", ct.Status(503), "/ / / / /first"},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Add("a.test", ct.Site{"/": ct.InTurn(broken, test.then)})
			c.Run()
			c.WantRequested(ct.URLs("https://a.test", test.want)...)
			if got := c.Records("response")["https://a.test/"][0].Header.Get("WARC-Truncated"); got != "disconnect" {
				t.Errorf("truncated by %q", got)
			}
		})
	}
}

func TestRotatedFilesAreSealedAndNeverChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: 5, Hosts: 4, PagesPerHost: 12})
		c.Config.Seeds.URLs, c.Config.Scope.MaxHops, c.Config.Archive.FileSize = model.Homes, 1, 20_000
		c.Run()
		before := c.Files("warc/*")
		c.Config.Scope.MaxHops = 3
		c.Run()
		after := c.Files("warc/*.warc.gz")
		for name, content := range before {
			if after[name] != content {
				t.Errorf("%s has changed", name)
			}
		}
		if files := len(c.Records("warcinfo")[""]); len(before) < 3 || len(after) <= len(before) || files != len(after) {
			t.Errorf("%d files, then %d, with %d warcinfo records", len(before), len(after), files)
		}
		c.WantSound()

		everything := c.Files("*", "*/*")
		c.Run()
		if !maps.Equal(everything, c.Files("*", "*/*")) {
			t.Error("running a finished crawl changed its folder")
		}
	})
}

func TestOneHostsLongQueueDoesNotHoldUpOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://big.test/")
		c.Config.Traps.Enabled, c.Config.Scope.MaxDuration.Duration = false, 40*time.Second
		var links []string
		for i := range 40_000 {
			links = append(links, fmt.Sprint("/", i))
		}
		for i := range 50 {
			host := fmt.Sprintf("quick%d.test", i)
			c.Add(host, ct.Site{"/": ct.Page("/1"), "/1": ct.Page()})
			links = append(links, "http://"+host+"/")
		}
		c.Web.Add("big.test", simweb.Site{Latency: 5 * time.Second, Handler: ct.Site{"/": ct.Page(links...)}})
		if status := c.Run(); status.Pages < 101 || status.Pages > 102 || status.Queued < 39_999 {
			t.Errorf("%d pages and %d queued, want all of the quick hosts and little of the big one", status.Pages, status.Queued)
		}
	})
}
