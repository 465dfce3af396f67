package crawl_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const htmlHead = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"

func squeezed[W io.WriteCloser](t *testing.T, compressor func(io.Writer) W, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := compressor(&out)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("compressing failed")
	}
	return out.String()
}

func TestLinksAreRequestedAsABrowserWould(t *testing.T) {
	for _, test := range []struct{ name, charset, body, want string }{
		{"a relative base", "utf-8", "<base href=/docs/><a href=p.html>", "/docs/p.html"},
		{"a query in the page's charset", "windows-1252", "<a href='/caf\xe9?q=\xe9+x'>", "/caf%C3%A9?q=%E9+x"},
		{"stray percent signs", "utf-8", "<a href=/sale/50%-off><a href=/s?n=%u00e9><a href=/last>", "/sale/50%-off /s?n=%u00e9 /last"},
		{"a byte-order mark against the header", "iso-8859-1", "\xef\xbb\xbf<a href=/?Zürich>", "/?Z%C3%BCrich"},
		{"two spellings of one escape", "utf-8", "<a href=/%7ejo><a href=/~jo><a href=/a%2fb><a href=/a/b>", "/%7ejo /a%2fb /a/b"},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/x/y")
			c.Add("a.test", ct.Site{"/x/y": ct.Body("text/html; charset="+test.charset, test.body)})
			c.Run()
			// The server turns some of these down unlogged, so the request records are the witness.
			requests, want := c.Records("request"), strings.Fields(test.want)
			for _, target := range want {
				if sent := requests["https://a.test"+target]; len(sent) != 1 || !bytes.HasPrefix(sent[0].Block, []byte("GET "+target+" HTTP/1.1\r\n")) {
					t.Errorf("%s was not sent once, as it is: %d records", target, len(sent))
				}
			}
			if len(requests) != len(want)+2 {
				t.Errorf("%d URLs were requested, want these beside the page and robots.txt: %s", len(requests), want)
			}
			if stored := c.Records("response")["https://a.test/x/y"][0].Block; !bytes.HasSuffix(stored, []byte("\r\n\r\n"+test.body)) {
				t.Errorf("stored %q", stored)
			}
			c.WantSound()
		})
	}
}

func TestFramingIsNoPartOfAPayload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const chunked = htmlHead + "Transfer-Encoding: chunked\r\n\r\n"
		c := ct.New(t, ct.URLs("https://a.test", "/1 /2 /3")...)
		c.Add("a.test", ct.Site{
			"/1": simweb.Raw(chunked + "2\r\nab\r\n4\r\ncdef\r\n0\r\n\r\n"),
			"/2": simweb.Raw(chunked + "3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n"),
			"/3": simweb.Raw(htmlHead + "Content-Length: 6\r\n\r\nabcdef"),
		})
		c.Run()
		c.WantSound()
		digests := map[string]bool{}
		for _, u := range c.Config.Seeds.URLs {
			for _, record := range append(c.Records("response")[u], c.Records("revisit")[u]...) {
				digests[record.Header.Get("WARC-Payload-Digest")] = true
			}
		}
		if len(digests) != 1 || !digests["sha1:D6FMCDZDYW23YELHXWUEXAZ6LQCXU56S"] {
			t.Errorf("the digests of abcdef: %v", digests)
		}
	})
}

func TestOnlyWhatWasCutIsFlagged(t *testing.T) {
	const limit = 4096
	stored := func(w io.Writer) *gzip.Writer {
		zipper, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		return zipper
	}
	overhead := len(squeezed(t, stored, "x")) - 1
	for size, want := range map[int]string{limit: "", limit + 1: "length"} {
		plain, zipped := strings.Repeat("x", size), squeezed(t, stored, strings.Repeat("x", size-overhead))
		for name, rest := range map[string]string{
			"by length":    fmt.Sprintf("Content-Length: %d\r\n\r\n%s", size, plain),
			"until closed": "\r\n" + plain,
			"chunked":      fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", size, plain),
			"gzip":         fmt.Sprintf("Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s", size, zipped),
		} {
			ct.Case(t, fmt.Sprint(size, " bytes ", name), func(t *testing.T) {
				c := ct.New(t, "https://a.test/")
				c.Config.Network.MaxBody = limit
				c.Add("a.test", ct.Site{"/": simweb.Raw(htmlHead + rest)})
				c.Run()
				c.WantSound()
				record := c.Records("response")["https://a.test/"][0]
				if got := record.Header.Get("WARC-Truncated"); got != want || (want == "") != (string(record.Block) == htmlHead+rest) {
					t.Errorf("stored %d of %d bytes, truncated by %q", len(record.Block), len(htmlHead+rest), got)
				}
			})
		}
	}
}

func TestSloppyAnswersYieldTheirLinks(t *testing.T) {
	const link = "<html><a href=/next>next</a>"
	bare := func(w io.Writer) *flate.Writer {
		deflater, _ := flate.NewWriter(w, flate.DefaultCompression)
		return deflater
	}
	zipped := squeezed(t, gzip.NewWriter, link)
	for name, sent := range map[string]string{
		"early hints first":        "HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n" + htmlHead + "\r\n" + link,
		"blank lines first":        "\r\n\r\n" + htmlHead + "\r\n" + link,
		"a folded header":          "HTTP/1.1 200 OK\r\nContent-Type:\r\n text/html\r\n\r\n" + link,
		"odd bytes in a header":    htmlHead + "X-N\xe4me : caf\xe9\x01\r\n\r\n" + link,
		"no media type":            "HTTP/1.1 200 OK\r\n\r\n" + link,
		"one length twice":         htmlHead + "Content-Length: 28\r\nContent-Length: 28\r\n\r\n" + link,
		"a length that is no use":  htmlHead + "Content-Length: unknown\r\n\r\n" + link,
		"bytes past the length":    htmlHead + "Content-Length: 28\r\n\r\n" + link + "\r\nand more",
		"a length beside chunks":   htmlHead + "Content-Length: 3\r\nTransfer-Encoding: chunked\r\n\r\n1C \r\n" + link + "\r\n0\r\n\r\n",
		"deflate":                  htmlHead + "Content-Encoding: deflate\r\n\r\n" + squeezed(t, zlib.NewWriter, link),
		"deflate without its head": htmlHead + "Content-Encoding: deflate\r\n\r\n" + squeezed(t, bare, link),
		"gzip without its end":     htmlHead + "Content-Encoding: gzip\r\n\r\n" + zipped[:len(zipped)-8],
		"gzip and then junk":       htmlHead + "Content-Encoding: x-gzip\r\n\r\n" + zipped + "\n<!-- cached -->",
		"a charset as encoding":    htmlHead + "Content-Encoding: UTF-8\r\n\r\n" + link,
		"gzip that swells":         htmlHead + "Content-Encoding: gzip\r\n\r\n" + squeezed(t, gzip.NewWriter, link+strings.Repeat(" ", 1<<20)+"<a href=/far>"),
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Config.Network.MaxBody = 10_000
			c.Add("a.test", ct.Site{"/": simweb.Raw(sent), "/next": ct.Page()})
			if status := c.Run(); status.Statuses[200] != 2 {
				t.Errorf("statuses %v, failures %v", status.Statuses, status.Failures)
			}
			c.WantRequested("https://a.test/", "https://a.test/next")
			c.WantSound()
		})
	}
}
