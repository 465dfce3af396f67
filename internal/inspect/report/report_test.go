package report_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestReportGivesEachSeedItsFate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fates := map[string][2]string{
			"http://a.test/":        {"fetched", "&lt;script&gt;"},
			"http://a.test/moved":   {"fetched", "→ http://a.test/"},
			"plain.test":            {"fetched", "→ http://plain.test/"},
			"http://a.test/missing": {"failed", "status 404"},
			"http://a.test/loop":    {"failed", "do not end"},
			"http://gone.test/":     {"failed", "robots.txt could not be read"},
			"http://a.test/private": {"kept-out", "Disallow: /private"},
			"http://blocked.test/":  {"kept-out", "block (blocked.test)"},
		}
		c := crawltest.New(t)
		for seed := range fates {
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, seed)
		}
		c.Config.Scope.Block = []string{"blocked.test"}
		site := http.NewServeMux()
		site.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<title>&lt;script&gt;</title>") })
		site.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "User-agent: *\nDisallow: /private") })
		site.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
		site.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
		c.Web.Add("a.test", simweb.Site{Handler: site})
		c.Web.Add("plain.test", simweb.Site{Handler: site, NoTLS: true})
		c.Run()

		text, err := os.ReadFile(c.Dir().Report())
		if err != nil {
			t.Fatal(err)
		}
		groups := map[string]string{}
		for _, group := range regexp.MustCompile(`(?s)<summary><span class="pill ([a-z-]+)">.*?</details>`).FindAllStringSubmatch(string(text), -1) {
			groups[group[1]] = group[0]
		}
		for seed, want := range fates {
			row := regexp.MustCompile(`<td>(https://)?` + regexp.QuoteMeta(seed) + `/?[< ].*</tr>`).FindString(groups[want[0]])
			if !strings.Contains(row, want[1]) {
				t.Errorf("%s should be %q, and its row there is %q", seed, want, row)
			}
		}
		if found := regexp.MustCompile(`<script|\ssrc=|href="[^d]|url\(|@import|ZgotmplZ|NaN`).Find(text); found != nil {
			t.Errorf("the report holds %s", found)
		}
	})
}
