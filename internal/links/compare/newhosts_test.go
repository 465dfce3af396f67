package compare

import (
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestOnlyRealDiscoveriesAreNew(t *testing.T) {
	dir := links{"old.org": {"found.org", "dead.org", "moved.org", "shut.org", "unasked.org", "www.linked-guess.org"}, "found.org": nil}.crawl(t)
	file := testkit.Must(journal.OpenAppend(folder.Dir(dir).Journal()))
	for _, v := range []*journal.Visit{
		{URL: "http://dead.org/robots.txt", Purpose: journal.Robots, Cause: "no-such-host"},
		{URL: "http://moved.org/", Status: 301, Links: journal.Links{{URL: "http://old.org/", Kind: parser.Redirect}}},
		{URL: "http://shut.org/robots.txt", Purpose: journal.Robots, Status: 200},
		{URL: "https://typo.org/robots.txt", Purpose: journal.Robots, Fallback: 1, Cause: "no-such-host"},
		{URL: "http://typo.org/robots.txt", Purpose: journal.Robots, Fallback: 2, Status: 502},
		{URL: "https://www.typo.org/robots.txt", Purpose: journal.Robots, Fallback: 3, Status: 404},
		{URL: "https://www.typo.org/", Fallback: 3, Status: 404},
		{URL: "https://www.linked-guess.org/", Fallback: 3, Cause: "refused"},
		{URL: "https://www.good-guess.org/", Fallback: 3, Status: 200},
		{URL: "https://slow-seed.org/", Cause: "timeout"},
		{URL: "https://slow-seed.org/robots.txt", Purpose: journal.Robots, Status: 404},
	} {
		testkit.Must(file.Append(&journal.Entry{Visit: v}))
	}
	check(file.Close())

	result, rows := run(t, dir, links{"old.org": {"other.org"}}.files(t, newRelease, graphfile.CommonCrawl), Options{})
	expect(t, "the split", *result.NewHosts, NewHosts{WithPages: 2, Failed: 4, Linked: 2})
	expect(t, "all", len(rows("new-hosts.txt")), 8)
	for kind, want := range map[string]string{
		withPages: "found.org www.good-guess.org",
		failed:    "dead.org moved.org slow-seed.org www.linked-guess.org",
		linked:    "shut.org unasked.org",
	} {
		expect(t, kind, rows("new-hosts-"+kind+".txt"), strings.Fields(want))
	}
}
