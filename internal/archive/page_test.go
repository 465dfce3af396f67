package archive_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestLoadWithoutStateUsesTheIndex(t *testing.T) {
	dir := crawlAnswers(t)
	must(0, os.RemoveAll(dir.State()))
	for path, want := range answers() {
		if got, _ := must(archive.Load(dir, parser.URL(site+path), time.Time{})).Body(); string(got) != want.body {
			t.Errorf("%s: the body is %.200q", path, got)
		}
	}
	for _, absent := range []parser.URL{"https://a.aaa/", site + "/ful", site + "/silent", "https://z.zzz/"} {
		if _, err := archive.Load(dir, absent, time.Time{}); err == nil || !strings.Contains(err.Error(), "not in the archive") {
			t.Errorf("%s: got %v", absent, err)
		}
	}
}

func TestLoadNeedsNeitherIndexNorSealedFiles(t *testing.T) {
	dir := crawlAnswers(t)
	must(0, os.Remove(dir.Index()))
	first := warcPaths(dir)[0]
	must(0, os.Rename(first, first+archive.OpenSuffix))

	page := must(archive.Load(dir, "http://www.odd.example/Chunks-3-3/", time.Time{}))
	if string(page.Payload) != "abcdef" || page.URL != site+"/chunks-3-3" || page.Original.URL != site+"/chunks-2-4" {
		t.Errorf("got %+v", page)
	}
	if _, err := archive.Load(dir, page.URL, page.Date.Add(-time.Second)); err == nil || !strings.Contains(err.Error(), "first captured later") {
		t.Errorf("before its capture: %v", err)
	}
	must(0, os.Remove(first+archive.OpenSuffix))
	if _, err := archive.Load(dir, page.URL, time.Time{}); err == nil || !strings.Contains(err.Error(), page.File+", which is no longer in") {
		t.Errorf("without its file: %v", err)
	}
}
