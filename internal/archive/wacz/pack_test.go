package wacz

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	home = `<!doctype html><title>Home &amp; "garden"</title><link rel=stylesheet href=style.css><body>
<img src=logo.png><img src=https://cdn.example/logo.png><p id=p></p><script src=app.js></script><a href=/many/></a><a href=/zipped></a><a href=/moved></a>`
	zipped = "<!doctype html><body>sent compressed and in chunks"
	// leaves fill more than one block of the index.
	leaves = blockLines + 100
)

// site serves the same files under every name but for their framing, so that all but
// the first copy of each is stored as a revisit.
func site(w http.ResponseWriter, r *http.Request) {
	types := map[string]string{".css": "text/css", ".js": "text/javascript", ".png": "image/png", "": "text/html"}
	w.Header().Set("Content-Type", types[filepath.Ext(r.URL.Path)])
	w.Header().Set("Etag", `"1"`)
	if r.Header.Get("If-None-Match") != "" {
		w.Header().Del("Content-Type")
		w.WriteHeader(http.StatusNotModified)
		return
	}
	switch path := r.URL.Path; {
	case path == "/":
		fmt.Fprint(w, home)
	case path == "/style.css":
		fmt.Fprint(w, "body { color: rgb(1, 2, 3) }")
	case path == "/app.js":
		fmt.Fprint(w, `document.getElementById("p").textContent = "script ran at " + location.host`)
	case path == "/logo.png":
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 7, 7)))
	case path == "/moved":
		http.Redirect(w, r, "/zipped", http.StatusMovedPermanently)
	case path == "/zipped":
		w.Header().Set("Content-Encoding", "gzip")
		_ = http.NewResponseController(w).Flush()
		out := gzip.NewWriter(w)
		fmt.Fprint(out, zipped)
		_ = out.Close()
	case path == "/many/" && r.Host == "a.example":
		for i := range leaves {
			fmt.Fprintf(w, "<a href=%s></a>", leaf(i))
		}
	case strings.HasPrefix(path, "/Leaf/"):
		fmt.Fprint(w, r.RequestURI)
	default:
		http.NotFound(w, r)
	}
}

// leaf's paths sort one way under pywb's keys and another under Webrecorder's.
func leaf(i int) string { return fmt.Sprintf([]string{"/Leaf/%%7C%d/", "/Leaf/%d?b=1&a=2"}[i%2], i) }

// refresh revisits a folder's home pages and their assets, which are answered with 304.
func refresh(t *testing.T, dir folder.Dir) folder.Dir {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := sites(t, dir, 0)
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://www.b.example/")
		c.Options.Refresh = &crawl.Refresh{All: true}
		time.Sleep(30 * 24 * time.Hour)
		if got := c.Run().Statuses[http.StatusNotModified]; got < 8 {
			t.Errorf("only %d are not modified", got)
		}
	})
	return dir
}

func sites(t *testing.T, dir folder.Dir, hops int) *crawltest.Crawl {
	c := crawltest.New(t, "https://a.example/")
	for _, host := range []string{"a.example", "www.b.example", "cdn.example"} {
		c.Web.Handle(host, site)
	}
	c.Config.Output = string(dir)
	c.Config.Scope.Assets = true
	c.Config.Scope.MaxHops = hops
	c.Config.Traps.Enabled = false
	return c
}

func crawlSites(t *testing.T, hops int) folder.Dir {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	synctest.Test(t, func(t *testing.T) {
		c := sites(t, folder.Dir(dir), hops)
		c.Run()
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://www.b.example/")
		c.Run()
	})
	return folder.Dir(dir)
}

func pack(t *testing.T, dir folder.Dir) Summary {
	t.Helper()
	summary, err := Pack(t.Context(), dir, filepath.Join(t.TempDir(), "crawl.wacz"), Options{Title: "Two sites"})
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// checkPackage holds a package against WACZ 1.1.1, and returns how many captures its index leads to.
func checkPackage(t *testing.T, path string) (captures int64) {
	t.Helper()
	z := testkit.Must(zip.OpenReader(path))
	defer z.Close()
	read := func(name string) []byte { return testkit.Must(fs.ReadFile(z, name)) }
	hash := func(b []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(b)) }

	var manifest struct {
		Profile   string
		Version   string `json:"wacz_version"`
		Resources []resource
	}
	var digest resource
	testkit.Must(0, json.Unmarshal(read("datapackage.json"), &manifest))
	testkit.Must(0, json.Unmarshal(read("datapackage-digest.json"), &digest))
	if manifest.Profile != "data-package" || manifest.Version != "1.1.1" || len(manifest.Resources) != len(z.File)-2 {
		t.Errorf("the manifest of %d files is %+v", len(z.File), manifest)
	}
	if digest.Path != "datapackage.json" || digest.Hash != hash(read(digest.Path)) {
		t.Errorf("the manifest's digest is wrong: %+v", digest)
	}
	contents := map[string][]byte{}
	for _, r := range manifest.Resources {
		contents[r.Path] = read(r.Path)
		if r.Hash != hash(contents[r.Path]) || r.Bytes != int64(len(contents[r.Path])) {
			t.Errorf("the manifest is wrong about %s", r.Path)
		}
	}
	for _, f := range z.File {
		if strings.HasSuffix(f.Name, ".gz") && f.Method != zip.Store {
			t.Errorf("%s is compressed again, so it cannot be read by ranges", f.Name)
		}
	}
	if !bytes.HasPrefix(contents["pages/pages.jsonl"], []byte(`{"format":"json-pages-1.0"`)) {
		t.Error("the page list lacks its header")
	}

	gunzip := func(b []byte) string {
		return string(testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(b))))))
	}
	lines := slices.Collect(strings.Lines(gunzip(contents["indexes/index.cdx.gz"])))
	if !slices.IsSorted(lines) {
		t.Error("the index is not sorted")
	}
	for _, line := range lines {
		_, _, e, err := archive.ParseIndexLine(line)
		if record := gunzip(contents["archive/"+e.Filename][e.Offset:][:e.Length]); err != nil || !strings.Contains(record, "WARC-Target-URI: "+string(e.URL)+"\r\n") {
			t.Errorf("the index line %s leads to another record (%v)", line, err)
		}
	}
	return int64(len(lines))
}

func TestPackageIsValid(t *testing.T) {
	dir := crawlSites(t, 1)
	s := pack(t, dir)
	want := int64(bytes.Count(testkit.Must(os.ReadFile(dir.Index())), []byte("\n")))
	if got := checkPackage(t, s.Path); got != want || s.Captures != want || s.Files != 2 || s.Revisits < 5 {
		t.Errorf("%d captures of %d are indexed; the summary is %+v", got, want, s)
	}
}

func TestOpenFileIsPackedToItsLastWholeVisit(t *testing.T) {
	dir := crawlSites(t, 1)
	whole, last := pack(t, dir), filepath.Join(dir.WARC(), testkit.Must(archive.Files(dir.WARC()))[1])
	testkit.Must(0, os.Truncate(last, testkit.Must(os.Stat(last)).Size()-3))
	if _, err := Pack(t.Context(), dir, whole.Path, Options{}); err == nil || !strings.Contains(err.Error(), filepath.Base(last)) {
		t.Errorf("a sealed file that is cut short gave: %v", err)
	}
	if got := checkPackage(t, whole.Path); got != whole.Captures {
		t.Error("the failure did not leave the old package as it was")
	}

	testkit.Must(0, os.Rename(last, last+archive.OpenSuffix))
	if got := checkPackage(t, pack(t, dir).Path); got != whole.Captures-1 {
		t.Errorf("%d captures were packed, want %d", got, whole.Captures-1)
	}
}

func TestRevisitsWithoutTheirOriginalsAreRefused(t *testing.T) {
	dir, path := crawlSites(t, 1), filepath.Join(t.TempDir(), "crawl.wacz")
	testkit.Must(0, os.Remove(filepath.Join(dir.WARC(), testkit.Must(archive.Files(dir.WARC()))[0])))
	if _, err := Pack(t.Context(), dir, path, Options{}); err == nil || !strings.Contains(err.Error(), "a revisit of https://www.b.example/") {
		t.Errorf("got %v", err)
	}
	if left := testkit.Must(os.ReadDir(filepath.Dir(path))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
