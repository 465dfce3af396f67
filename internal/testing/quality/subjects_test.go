//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/realtext"
)

// subjects are manuals, each with the keywords that one might ask for it by. One without is only there to be avoided.
type subjects map[realtext.Manual]string

func subjectGroups() map[string]subjects {
	if !isBench() {
		return map[string]subjects{"tuned on": {"gnuplot-doc": "plot axis curve terminal", "clang-15-doc": "", "postgresql-doc-15": "", "sqlite3-doc": ""}}
	}
	return map[string]subjects{
		"tuned on": {
			"cmake-doc":         "cmake build target generator",
			"git-doc":           "commit branch repository merge",
			"gnuplot-doc":       "plot axis curve terminal",
			"llvm-15-doc":       "compiler instruction operand optimization",
			"postgresql-doc-15": "database sql query transaction",
			"python3.11-doc":    "python module interpreter exception",
			"exim4-doc-html":    "",
			"postfix-doc":       "",
		},
		"tuned on, third": {
			"calculix-ccx-doc":  "finite element stress mesh",
			"krb5-doc":          "kerberos principal ticket credential",
			"rsyslog-doc":       "syslog logging message ruleset",
			"slurm-wlm-doc":     "slurm job cluster scheduling",
			"swi-prolog-doc":    "prolog predicate clause goal",
			"vim-doc":           "vim editor cursor buffer",
			"gimp-help-en":      "",
			"git-doc":           "",
			"postgresql-doc-15": "",
		},
		"held out": {
			"db5.3-doc":          "database transaction cursor locking",
			"linux-doc-6.1":      "kernel driver device interrupt",
			"nova-doc":           "compute instance hypervisor flavor",
			"python-celery-doc":  "task queue worker broker",
			"python-sklearn-doc": "classifier regression estimator training",
			"shorewall-doc":      "firewall zone netfilter rules",
			"tomcat10-docs":      "servlet tomcat connector webapp",
			"gimp-help-en":       "",
			"git-doc":            "",
		},
		"tuned on, fifth": {
			"buildbot-doc":       "buildbot worker builder scheduler",
			"cinder-doc":         "volume storage backend snapshot",
			"gnucash-docs":       "account transaction balance tax",
			"ntpsec-doc":         "ntp clock time synchronization",
			"python-astropy-doc": "astronomy coordinates fits units",
			"python-sympy-doc":   "symbolic expression polynomial equation",
			"gimp-help-en":       "",
			"git-doc":            "",
			"postgresql-doc-15":  "",
		},
		"tuned on, fourth": {
			"asymptote-doc": "asymptote draw path pen",
			"openafs-doc":   "afs volume cell server",
			"renpy-doc":     "game screen dialogue character",
			"singular-doc":  "", // its front page has its menu in a script, so nothing leads into it
			"topcat-doc":    "table column astronomy catalogue",
			"varnish-doc":   "varnish cache http backend",
			"cmake-doc":     "",
			"csound-doc":    "",
			"postfix-doc":   "",
		},
		"tuned on, second": {
			"clang-15-doc":      "clang compiler sanitizer diagnostic",
			"csound-doc":        "sound audio instrument frequency",
			"erlang-doc":        "erlang otp tuple atom",
			"maxima-doc":        "algebra polynomial integral equation",
			"postfix-doc":       "mail smtp recipient delivery",
			"gimp-help-en":      "",
			"git-doc":           "",
			"postgresql-doc-15": "",
			"wireshark-doc":     "",
		},
		// The keywords of these fit each other in part: GRASS has images and layers, Django
		// databases, and Wireshark windows and buttons.
		"overlapping, tuned on": {
			"gimp-help-en":      "image layer brush color",
			"grass-doc":         "raster vector map gis",
			"libgtk-3-doc":      "widget window button signal",
			"octave-doc":        "matrix numerical octave polynomial",
			"python-django-doc": "django template view queryset",
			"sqlite3-doc":       "database sql query transaction",
			"wireshark-doc":     "packet capture protocol network",
			"exim4-doc-html":    "",
			"postfix-doc":       "",
		},
	}
}

// harvestOf crawls for one manual, and returns the share of the requests that it got. The
// budget is three fifths of its pages, and at most 400. The examples are three of them, at random.
func harvestOf(t *testing.T, c *crawltest.Crawl, w *realtext.Web, m realtext.Manual, keywords, way string) float64 {
	t.Helper()
	pages := slices.Sorted(slices.Values(w.URLs(m)))
	pages = slices.DeleteFunc(pages, func(u string) bool { return strings.Contains(w.Page(u), `http-equiv="Refresh"`) })
	simweb.Random(way).Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
	serve(c, "*.example", func(r *http.Request) string { return w.Page("http://" + r.Host + r.RequestURI) })
	c.Config.Seeds.URLs = w.Homes
	c.Config.Scope.MaxPages = int64(min(len(pages)*3/5, size(250, 400)))
	c.Config.Politeness.IPDelay.Duration = 0
	switch way {
	case "keywords":
		c.Config.Focus.Keywords = strings.Fields(keywords)
	case "urls":
		c.Config.Focus.Examples = pages[:3]
	case "files":
		for _, u := range pages[:3] {
			path := filepath.Join(t.TempDir(), "example.html")
			if err := os.WriteFile(path, []byte(w.Page(u)), 0o666); err != nil {
				t.Fatal(err)
			}
			c.Config.Focus.Examples = append(c.Config.Focus.Examples, path)
		}
	}
	c.Run()
	var harvest share
	for u := range requests(c) {
		harvest.count(w.ManualAt(u) == m)
	}
	return harvest.value()
}

func TestHarvestOnManuals(t *testing.T) {
	add := table(t, "manual\tweb\tkeywords\texample files\texample URLs")
	// These groups fall short of the aim in some way. Their bounds are the figures in docs/quality.md, rounded down.
	shortOf := map[string]float64{"held out": 0.8, "tuned on, fifth": 0.8, "overlapping, tuned on": 0.75, "tuned on, fourth": 0.6}
	ways := []string{"keywords", "files", "urls"}
	for group, subjects := range sorted(subjectGroups()) {
		manuals := slices.Sorted(maps.Keys(subjects))
		harvests := map[string][]float64{}
		for _, layout := range []realtext.Layout{realtext.HostEach, realtext.Scattered} {
			t.Run(fmt.Sprint(group, ", ", layout), func(t *testing.T) {
				w := realtext.NewWeb(t, layout, manuals...)
				for _, m := range manuals {
					if subjects[m] == "" {
						continue
					}
					var row string
					for _, way := range ways {
						simulate(t, fmt.Sprint(m, " ", way), func(t *testing.T, c *crawltest.Crawl) {
							harvest := harvestOf(t, c, w, m, subjects[m], way)
							harvests[way] = append(harvests[way], harvest)
							row += fmt.Sprintf("\t%.2f", harvest)
						})
					}
					add("%s\t%s%s", m, layout, row)
				}
			})
		}
		for way, all := range sorted(harvests) {
			var mean float64
			for _, harvest := range all {
				mean += harvest / float64(len(all))
			}
			add("%s, by %s\tmean %.3f\tworst %.2f", group, way, mean, slices.Min(all))
			least := cmp.Or(shortOf[group], 0.85)
			if mean < least {
				t.Errorf("%s, by %s: a mean harvest of %.3f; want %.2f", group, way, mean, least)
			}
		}
	}
}
