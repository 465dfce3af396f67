package journal

import (
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func TestOutlinesLackOnlyLinks(t *testing.T) {
	file, err := OpenAppend(filepath.Join(t.TempDir(), "journal"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	now, visit := time.Unix(1e9, 0).UTC(), Visit{URL: "http://a.example/", Status: 200, Stored: Stored{File: "a"}}
	linked := visit
	linked.Links = Links{{URL: "http://b.example/"}}
	for _, e := range []Entry{{Time: now, Opened: "a"}, {Time: now, Visit: &linked}} {
		if _, err := file.Append(&e); err != nil {
			t.Fatal(err)
		}
	}
	var got []Entry
	for e, err := range file.Outlines(0) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, e.Entry)
	}
	if want := []Entry{{Time: now, Opened: "a"}, {Time: now, Visit: &visit}}; !reflect.DeepEqual(got, want) {
		t.Errorf("Outlines gave %+v, want %+v", got, want)
	}
}
