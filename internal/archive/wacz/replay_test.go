package wacz

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func node(t *testing.T, module string, input []byte, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "node", args...)
	command.Dir, command.Stdin, command.Stderr = testkit.NodeModule(t, module), bytes.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return output
}

func TestKeysAreWebrecorders(t *testing.T) {
	urls := []string{
		"https://www.example.org/", "http://www2.example.org:8080/A/b/?z=1&a=2&a", "https://wwwx.example.org/a//b/%7C%20",
		"http://192.0.2.7/x?", "http://[2001:db8::1]:81/", "https://example.org./?a=1&a-b=2&",
	}
	const script = `import { getSurt } from "warcio"; for (const u of process.argv.slice(1)) console.log(getSurt(u))`
	want := strings.Fields(string(node(t, "warcio", nil, append([]string{"--input-type=module", "-e", script}, urls...)...)))
	for i, raw := range urls {
		if got := key(testkit.Must(parser.ParseURL(raw))); got != want[i] {
			t.Errorf("%s: got %s, want %s", raw, got, want[i])
		}
	}
}

func TestReplayThroughWabac(t *testing.T) {
	chromium := testkit.Program(t, "chromium", "Debian's chromium")
	testkit.NodeModule(t, "@webrecorder/wabac")
	s := pack(t, refresh(t, crawlSites(t, 2)))
	checkPackage(t, s.Path)

	type fetched struct {
		Status int
		Text   string
	}
	type opened struct {
		Text, Color string
		Widths      []int
	}
	type result struct {
		Title   string
		Pages   []string
		Fetched []fetched
		Opened  []opened
	}
	const latest = "2100"
	plan := map[string][]string{}
	want := result{Title: "Two sites", Pages: []string{`https://a.example/ Home & "garden"`, `https://www.b.example/ Home & "garden"`}}
	for _, i := range []int{0, 1, leaves / 2, leaves/2 + 1, 998, 999} {
		plan["fetch"] = append(plan["fetch"], latest+"id_/https://a.example"+leaf(i))
		want.Fetched = append(want.Fetched, fetched{200, leaf(i)})
	}
	for _, host := range []string{"www.b.example", "a.example"} { // the revisits first, while nothing is cached
		plan["open"] = append(plan["open"], latest+"mp_/https://"+host+"/", latest+"mp_/https://"+host+"/moved")
		want.Opened = append(want.Opened,
			opened{"script ran at " + host, "rgb(1, 2, 3)", []int{7, 7}},
			opened{"sent compressed and in chunks", "rgb(0, 0, 0)", []int{}})
	}

	var got result
	testkit.Must(0, json.Unmarshal(node(t, "playwright-core", testkit.Must(json.Marshal(plan)), "replay.js", chromium, s.Path), &got))
	slices.Sort(got.Pages)
	for i := range got.Opened {
		got.Opened[i].Text = strings.TrimSpace(got.Opened[i].Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
