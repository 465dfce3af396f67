package journal

import (
	"maps"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestOriginOutlinesKeepEveryOriginOfEveryKind(t *testing.T) {
	file := testkit.Must(OpenAppend(filepath.Join(t.TempDir(), "journal")))
	defer file.Close()
	url := rapid.StringMatching(`https?://[ab]{1,3}\.example(:81)?/[ab/]{0,3}`)
	testkit.Property(t, func(t *rapid.T) {
		v := &Visit{URL: "https://a.example/", Status: 200}
		want, got := map[parser.Link]bool{}, map[parser.Link]bool{}
		for i, u := range rapid.SliceOfN(url, 0, 200).Draw(t, "urls") {
			link := parser.Link{URL: parser.URL(u), Kind: parser.Kind(i / 7 % 3), Nofollow: i%5 == 0, Text: "text"}
			v.Links = append(v.Links, link)
			link.URL = parser.URL(link.URL.Origin() + "/")
			link.Text = ""
			want[link] = true
		}
		for e, err := range file.OriginOutlines(testkit.Must(file.Append(&Entry{Visit: v}))) {
			if err != nil || e.Visit.Status != v.Status {
				t.Fatalf("read %+v, %v", e.Visit, err)
			}
			for _, link := range e.Visit.Links {
				got[link] = true
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
