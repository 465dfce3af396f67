//go:build !race

package quality

import (
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/realtext"
	"github.com/sidecrawl/sidecrawl/parser"
)

// A mark is right if its two pages resemble each other by trueCopy. One is owed from
// clearCopy, to a page that has at least leastContent.
const (
	leastContent = 20
	trueCopy     = 0.8
	clearCopy    = 0.9
)

// share is so many out of so many.
type share struct{ part, whole int }

func (s *share) count(isPart bool) {
	s.whole++
	if isPart {
		s.part++
	}
}

func (s *share) add(other share) {
	s.part += other.part
	s.whole += other.whole
}

func (s *share) value() float64 { return float64(s.part) / float64(max(s.whole, 1)) }

func (s *share) String() string { return fmt.Sprintf("%d/%d", s.part, s.whole) }

// marks is how a crawl's marks bear out: those of real pages that are right, the real copies
// that have a right one, and the same two for planted copies.
type marks struct{ right, found, planted, plantedRight share }

// judgeMarks crawls pages in a random order and then, in a second run, an edited copy of
// every fourth, half of them on another site.
func judgeMarks(c *crawltest.Crawl, pages []realtext.Page) (m marks) {
	simweb.Random("order").Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
	bodies := map[parser.URL]string{}
	sources := map[parser.URL]int{}
	seed := func(address string, source int, body string) {
		u, _ := parser.URL("http://site.example/").Resolve(address)
		bodies[u] = body
		sources[u] = source
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, string(u))
	}
	serve(c, "*.example", func(r *http.Request) string { return bodies[parser.URL("http://"+r.Host+r.RequestURI)] })
	c.Config.Scope.MaxHops = 0
	contents := make([]realtext.Content, len(pages))
	for i, page := range pages {
		seed("/page/"+page.Path, i, page.HTML)
		contents[i] = realtext.ContentOf(page.HTML)
	}
	realtext.DropTemplate(contents)
	c.Run()
	for i := 0; i < len(pages); i += 4 {
		seed(fmt.Sprintf("//%s.example/copy/%d", []string{"site", "other"}[i/16%2], i), i, edited(pages[i].HTML, i/4))
	}
	c.Run()

	originals := map[parser.URL]parser.URL{}
	c.Inspect(func(l *ledger.View) {
		for page := range l.Pages("") {
			if page.NearDuplicateOf != 0 {
				originals[page.URL] = l.Visit(page.NearDuplicateOf).URL
			}
		}
	})
	var fetched []realtext.Content
	var isRight []bool
	for _, v := range c.Visits() {
		source, isPage := sources[v.URL]
		if !isPage || v.Original != nil { // an exact duplicate is not marked
			continue
		}
		original, isMarked := originals[v.URL]
		isCopy := isMarked && (sources[original] == source || contents[source].Resemblance(contents[sources[original]]) >= trueCopy)
		if strings.HasPrefix(v.URL.Path(), "/copy/") {
			if isMarked {
				m.plantedRight.count(isCopy)
			}
			if len(contents[source]) >= leastContent {
				m.planted.count(isCopy)
			}
			continue
		}
		if isMarked {
			m.right.count(isCopy)
		}
		fetched = append(fetched, contents[source])
		isRight = append(isRight, isCopy)
	}
	for i, isRepeat := range realtext.Repeats(fetched, clearCopy) {
		if isRepeat && len(fetched[i]) >= leastContent {
			m.found.count(isRight[i])
		}
	}
	return m
}

// site returns the pages of some manuals, each in a folder of its own.
func site(t *testing.T, names string) (pages []realtext.Page) {
	for name := range strings.FieldsSeq(names) {
		for _, page := range realtext.Manual(name).Pages(t) {
			isUsual := len(page.HTML) < size(40e3, 10e6)
			if isUsual {
				pages = append(pages, realtext.Page{Path: name + "/" + page.Path, HTML: page.HTML})
			}
		}
	}
	return pages
}

// areGood reports whether marks have the precision and the recall that export --unique rests on.
func areGood(right, found share) bool { return right.value() >= 0.97 && found.value() >= 0.9 }

// Between them, these two lists have all of Debian 12's other documentation packages of 3 to 60 MB with 150 pages or more.
var (
	//go:embed testdata/in-html.txt
	manualsInHTML string // which have those in html/
	//go:embed testdata/held-out.txt
	heldOutManuals string // which are read unpacked
)

// groups returns sites, each of one or more manuals. Those in neither list were chosen by their kind
// alone: versions of one, partial translations, and many short pages in one template.
func groups() map[string][]string {
	if !isBench() {
		return map[string][]string{"tuned on": {"clang-14-doc clang-15-doc"}}
	}
	ordinary := strings.Fields(`buildbot-doc calculix-ccx-doc cinder-doc csound-doc erlang-doc exim4-doc-html git-doc gnuplot-doc
		maxima-doc octave-doc openafs-doc postfix-doc python-astropy-doc python-django-doc python-sympy-doc python3.11-doc
		rsyslog-doc swi-prolog-doc topcat-doc varnish-doc wireshark-doc`)
	references := append(strings.Fields(`ant-doc fp-docs-3.2.2 ghc-doc libboost1.81-doc lilypond-doc-html linux-doc-6.1
		python-pandas-doc python-scipy-doc python-sqlalchemy-doc racket-doc tomcat10-docs`),
		"fltk1.1-doc fltk1.3-doc",
		"libcommons-collections3-java-doc libcommons-collections4-java-doc",
		"libcommons-lang-java-doc libcommons-lang3-java-doc",
		"libgtkmm-2.4-doc libgtkmm-3.0-doc",
		"libsigc++-2.0-doc libsigc++-3.0-doc",
		"libsoup2.4-doc libsoup-3.0-doc",
		"libwebkit2gtk-4.0-doc libwpewebkit-1.0-doc",
		"llvm-14-doc llvm-15-doc",
	)
	tunedOn := append(strings.Fields(`apache2-doc cmake-doc debian-handbook grass-doc installation-guide-amd64 libgtk-3-doc
		postgresql-doc-15 qtbase5-doc-html sqlite3-doc`),
		"aptitude-doc-cs aptitude-doc-en aptitude-doc-fi aptitude-doc-nl",
		"clang-14-doc clang-15-doc",
		"gimp-help-da gimp-help-fi gimp-help-en",
		"libbiojava5-java-doc libbiojava6-java-doc",
		"libcairomm-1.0-doc libcairomm-1.16-doc",
		"libglibmm-2.4-doc libglibmm-2.68-doc",
		"libgtksourceview-3.0-doc libgtksourceview-4-doc",
		"libpangomm-1.4-doc libpangomm-2.48-doc",
		"libreoffice-help-en-us libreoffice-help-hi",
		"rt4-doc-html rt5-doc-html",
	)
	mixed := append(strings.Fields(`cargo-doc db5.3-doc derby-doc groonga-doc lemonldap-ng-doc libglib2.0-doc libgtk-4-doc
		mplayer-doc nova-doc python-celery-doc python-sklearn-doc python-xarray-doc shorewall-doc`),
		"libomp-14-doc libomp-15-doc",
	)
	single := strings.Fields(`beets-doc cdist-doc cyrus-doc designate-doc doxygen-doc fontforge-doc gammu-doc ganeti-doc glance-doc
		gnuradio-doc ironic-doc keystone-doc libbullet-doc libeigen3-doc libsfml-doc libvirt-doc mailman3-doc manila-doc neutron-doc
		numba-doc octavia-doc openvswitch-doc postgresql-15-pgrouting-doc pylint-doc python-ase-doc python-astroquery-doc
		python-brian-doc python-dask-doc python-ezdxf-doc python-flask-doc python-ipython-doc python-kombu-doc python-mdanalysis-doc
		python-nibabel-doc python-pil-doc python-pwntools-doc python-pydicom-doc python-pygame-doc python-pymongo-doc
		python-pyqtgraph-doc python-pytest-doc python-qutip-doc python-scrapy-doc python-sfepy-doc python-silx-doc python-skbio-doc
		python-skimage-doc python-statsmodels-doc python-tables-doc python-tornado-doc python3-python-telegram-bot-doc rdkit-doc
		sasview-doc sphinx-doc translate-toolkit-doc twisted-doc yade-doc zsh-doc`)
	return map[string][]string{
		"held out":   strings.Fields(heldOutManuals),
		"in html":    strings.Fields(manualsInHTML),
		"single":     single,
		"mixed":      mixed,
		"ordinary":   ordinary,
		"tuned on":   tunedOn,
		"references": references,
	}
}

func TestMarksOnManuals(t *testing.T) {
	add := table(t, "manuals\tmarks that are right\tcopies found\tplanted copies found")
	for name, sites := range sorted(groups()) {
		var all marks
		for _, names := range sites {
			simulate(t, name+" "+names, func(t *testing.T, c *crawltest.Crawl) {
				m := judgeMarks(c, site(t, names))
				add("%s\t%s\t%s\t%s", names, &m.right, &m.found, &m.planted)
				all.right.add(m.right)
				all.found.add(m.found)
				all.planted.add(m.planted)
				all.plantedRight.add(m.plantedRight)
			})
		}
		if all.planted.whole == 0 { // no manual is installed
			continue
		}
		add("all %s\t%.3f\t%.3f\t%.3f", name, all.right.value(), all.found.value(), all.planted.value())
		precision, recall := all.right, all.found
		precision.add(all.plantedRight)
		recall.add(all.planted)
		add("with the planted\t%.3f\t%.3f\t", precision.value(), recall.value())
		if !areGood(all.right, all.found) || !areGood(precision, recall) {
			t.Errorf("%s: want a precision of 0.97 and a recall of 0.9, on real pages and with the planted", name)
		}
	}
}
