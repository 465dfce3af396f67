package frontier

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func TestFrontierGoesOnAfterReopening(t *testing.T) {
	path := filepath.Join(t.TempDir(), "frontier.db")
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	f.Done("http://a.example/never-added")
	f.Add("http://b.example/", 0)
	f.Done("http://b.example/")
	isNew := []bool{
		f.Add("http://a.example/far", 3), f.Add("http://a.example/~near", 2),
		f.Add("http://a.example/%7Enear", 4), f.Add("http://a.example/far", 1),
		f.Add("http://a.example/never-added", 0), f.Add("ftp://a.example/", 0),
	}
	if want := []bool{true, true, false, false, false, false}; !slices.Equal(isNew, want) {
		t.Errorf("Add gave %v, want %v", isNew, want)
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}

	if f, err = Open(path); err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if hosts := slices.Collect(f.Hosts()); !slices.Equal(hosts, []string{"a.example"}) {
		t.Errorf("Hosts = %v", hosts)
	}
	var got []string
	for u, hop, ok := f.Peek("a.example"); ok; u, hop, ok = f.Peek("a.example") {
		got = append(got, fmt.Sprint(hop, " ", u))
		f.Done(u)
	}
	if want := []string{"1 http://a.example/far", "2 http://a.example/~near"}; !slices.Equal(got, want) {
		t.Errorf("the queue held %q, want %q", got, want)
	}
}
